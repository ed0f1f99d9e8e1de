import { setImmediate } from 'node:timers/promises';
import { type Extent, SpillFile } from '../../connectors/shared/spill-file';
import type { Batch } from '../../core/values/batch';
import { pack, unpack } from './records';

/** Roughly the memory in which rows are sorted before they go to disk. */
const RUN_BYTES = 24 << 20;
const RECORD_OVERHEAD = 48;
const BATCH_BYTES = 1 << 15;

/**
 * Sorts rows in bounded memory, for keys that a database cannot put in our order.
 * `keyOf` gives text of one character per byte; rows for which it gives none come first.
 */
export async function* sortBatches(
  batches: AsyncIterable<Batch>,
  width: number,
  keyOf: (batch: Batch, row: number) => string | undefined,
  runBytes = RUN_BYTES,
): AsyncGenerator<Batch> {
  const file = new SpillFile();
  try {
    const runs: Extent[] = [];
    let records: string[] = [];
    let held = 0;
    for await (const batch of batches) {
      for (let row = 0; row < batch.rows; row++) {
        const record = pack(keyOf(batch, row) ?? '', batch, row, width);
        records.push(record);
        held += record.length + RECORD_OVERHEAD;
      }
      if (held < runBytes) continue;
      runs.push(file.append(records.sort(), 'latin1'));
      records = [];
      held = 0;
    }

    let [taken, size]: [string[], number] = [[], 0];
    for (const record of mergeSorted([
      records.sort().values(),
      ...runs.map((run) => file.read(run, 'latin1')),
    ])) {
      taken.push(record);
      if ((size += record.length) < BATCH_BYTES) continue;
      yield unpack(taken, width);
      [taken, size] = [[], 0];
      await setImmediate();
    }
    if (taken.length > 0) yield unpack(taken, width);
  } finally {
    file.close();
  }
}

function* mergeSorted(runs: Iterator<string, undefined>[]): Generator<string> {
  const [only] = runs;
  if (runs.length === 1 && only) {
    for (let next = only.next(); !next.done; next = only.next()) yield next.value;
    return;
  }
  const half = runs.length >> 1;
  const [left, right] = [mergeSorted(runs.slice(0, half)), mergeSorted(runs.slice(half))];
  let [a, b] = [left.next(), right.next()];
  while (!a.done || !b.done) {
    if (!a.done && (b.done || a.value <= b.value)) {
      yield a.value;
      a = left.next();
    } else if (!b.done) {
      yield b.value;
      b = right.next();
    }
  }
}
