import { setImmediate } from 'node:timers/promises';
import { at } from '../../core/at';
import { type Batch, BatchBuilder, BOXED_CELL, NULL_CELL } from '../../core/values/batch';
import type { Present } from '../../core/values/value';
import { type Extent, SpillFile } from './spill-file';

/** Roughly the memory in which rows are sorted before they go to disk. */
const RUN_BYTES = 24 << 20;
const RECORD_OVERHEAD = 48;
const BATCH_BYTES = 1 << 15;
/** Ends a record's key, and sorts before anything that a key can hold. */
const KEY_END = '\0\0';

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

    let builder = new BatchBuilder(width);
    for (const record of mergeSorted([
      records.sort().values(),
      ...runs.map((run) => file.read(run, 'latin1')),
    ])) {
      unpack(record, builder);
      if (builder.size + builder.rows * width < BATCH_BYTES) continue;
      yield builder.build();
      builder = new BatchBuilder(width);
      await setImmediate();
    }
    if (builder.rows > 0) yield builder.build();
  } finally {
    file.close();
  }
}

/** The key, then each cell as `N`, or as `<length>:<bytes>`, or boxed as `<length>!<JSON>`. */
function pack(key: string, { bytes, offsets, boxed }: Batch, row: number, width: number): string {
  const parts = [key.replaceAll('\0', '\0\x01'), KEY_END];
  for (let slot = row * width * 2; slot < (row + 1) * width * 2; slot += 2) {
    const start = at(offsets, slot);
    if (start === NULL_CELL) {
      parts.push('N');
      continue;
    }
    const cell =
      start === BOXED_CELL
        ? Buffer.from(JSON.stringify(boxed?.get(slot))).toString('latin1')
        : bytes.toString('latin1', start, offsets[slot + 1]);
    parts.push(String(cell.length), start === BOXED_CELL ? '!' : ':', cell);
  }
  return parts.join('');
}

function unpack(record: string, builder: BatchBuilder): void {
  for (let position = record.indexOf(KEY_END) + KEY_END.length; position < record.length;) {
    if (record[position] === 'N') {
      builder.addNull();
      position++;
      continue;
    }
    let mark = position;
    while (record[mark] !== ':' && record[mark] !== '!') mark++;
    const cell = record.slice(mark + 1, (position = mark + 1 + Number(record.slice(position, mark))));
    if (record[mark] === ':') builder.addText(cell, 'latin1');
    else builder.addBoxed(JSON.parse(Buffer.from(cell, 'latin1').toString()) as Present);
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
