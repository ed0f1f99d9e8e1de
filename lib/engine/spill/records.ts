/** Rows as text of one character per byte, which sorts by key: the key, then each cell's length and bytes. */
import { type Batch, BOXED_CELL, NULL_CELL } from '../../core/values/batch';
import type { Present } from '../../core/values/value';

/** Ends a record's key, and sorts before anything that a key can hold. */
const KEY_END = '\0\0';
/** A cell's first byte is its length, or one of these. The last two come before a length of four bytes. */
const [NULL_MARK, BOXED_MARK, LONG_MARK] = [255, 254, 253];

const scratch = Buffer.allocUnsafe(1 << 16);

/** A call into the runtime costs more than a short cell's bytes, so a whole row makes only two. */
export function pack(key: string, { bytes, offsets, boxed }: Batch, row: number, width: number): string {
  const head = (key.includes('\0') ? key.replaceAll('\0', '\0\x01') : key) + KEY_END;
  let record = head.length > scratch.length ? Buffer.allocUnsafe(head.length) : scratch;
  let size = record.write(head, 'latin1');
  for (let slot = row * width * 2; slot < (row + 1) * width * 2; slot += 2) {
    const first = offsets[slot] ?? NULL_CELL;
    const json = first === BOXED_CELL ? Buffer.from(JSON.stringify(boxed?.get(slot))) : undefined;
    const start = Math.max(first, 0);
    const end = first < 0 ? (json?.length ?? 0) : (offsets[slot + 1] ?? 0);
    if (size + 5 + end - start > record.length)
      record = Buffer.concat([record.subarray(0, size)], 2 * size + 5 + end - start);

    if (first === NULL_CELL) {
      record[size++] = NULL_MARK;
    } else if (json || end - start >= LONG_MARK) {
      record[size] = json ? BOXED_MARK : LONG_MARK;
      size = record.writeUInt32LE(end - start, size + 1);
      size += (json ?? bytes).copy(record, size, start, end);
    } else {
      record[size++] = end - start;
      for (let index = start; index < end; index++) record[size++] = bytes[index] ?? 0;
    }
  }
  return record.toString('latin1', 0, size);
}

export function unpack(records: string[], width: number): Batch {
  const bytes = Buffer.from(records.join(''), 'latin1');
  const batch: Batch = { bytes, offsets: new Int32Array(records.length * width * 2), rows: records.length };
  const { offsets } = batch;
  let [slot, position] = [0, 0];
  for (const record of records) {
    position += record.indexOf(KEY_END) + KEY_END.length;
    for (let cell = 0; cell < width; cell++, slot += 2) {
      const mark = bytes[position++] ?? NULL_MARK;
      if (mark === NULL_MARK) {
        offsets[slot] = offsets[slot + 1] = NULL_CELL;
        continue;
      }
      const start = mark < LONG_MARK ? position : position + 4;
      position = start + (mark < LONG_MARK ? mark : bytes.readUInt32LE(position));
      offsets[slot] = mark === BOXED_MARK ? BOXED_CELL : start;
      offsets[slot + 1] = mark === BOXED_MARK ? BOXED_CELL : position;
      if (mark === BOXED_MARK)
        (batch.boxed ??= new Map()).set(slot, JSON.parse(bytes.toString('utf8', start, position)) as Present);
    }
  }
  return batch;
}
