import { type Batch, BOXED_CELL } from '../values/batch';

/**
 * A quick 32-bit checksum of a row's bytes; NaN when a cell has none. It may only ever keep
 * a difference, never drop one, so a chance match cannot make a false pass.
 */
export function printOf({ bytes, offsets }: Batch, row: number, width: number): number {
  let print = 0x811c9dc5;
  for (let slot = row * width * 2, last = slot + width * 2; slot < last; slot += 2) {
    const start = offsets[slot] as number;
    const end = offsets[slot + 1] as number;
    if (start === BOXED_CELL) return NaN;
    for (let index = start; index < end; index++)
      print = Math.imul(print ^ (bytes[index] as number), 0x01000193);
    print = Math.imul(print ^ (print >>> 15) ^ (start < 0 ? -1 : end - start), 0x85ebca6b);
  }
  return (print ^ (print >>> 16)) | 0;
}
