import { inReadBatches } from '../recheck';

/** Items that arrive a part at a time. */
export type Stream<T> = AsyncIterable<T[]> | Iterable<T[]>;

/** What a value takes in memory beside its text. In a wide row, that is most of the weight. */
export const CELL_BYTES = 64;

/** As `inReadBatches`, holding one batch at a time. */
export async function* batchesOf<T>(
  items: Stream<T>,
  weightOf: (item: T) => number,
  size?: number,
  bytes?: number,
): AsyncGenerator<T[], undefined> {
  let rest: T[] = [];
  for await (const some of items) {
    const batches = inReadBatches(rest.concat(some), weightOf, size, bytes);
    rest = batches.pop() ?? [];
    yield* batches;
  }
  if (rest.length > 0) yield rest;
}
