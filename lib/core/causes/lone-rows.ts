import { at } from '../at';
import type { Row, Value } from '../values/value';
import type { KeyValues } from './pattern';
import { RowSet } from './row-set';

const KEPT_BYTES = 8 << 20;
/** The keys at both ends of at least this many of the longest runs are kept besides. */
const KEPT_RUNS = 64;

export interface LoneRow {
  row: number;
  key: KeyValues;
  /** The key as the source returned it, where the target may be asked about it. */
  sourceKey?: Row;
}

interface Run {
  first: LoneRow;
  last: LoneRow;
  length: number;
}

/** The rows that only one side has, in key order, with as many of their keys as there is room for. */
export class LoneRows {
  readonly rows = new RowSet();
  /** The rows whose neighbour before them is a row that both sides have. */
  readonly starts = new RowSet();
  /** As JSON, which is a third of the size of the objects. */
  readonly keys = new Map<number, string>();
  bytes = 0;
  /** Whether a key found no room. From then on none is kept. */
  overflowed = false;
  /** How many keys of its own side come before the latest row. Neighbours differ by one, whatever gaps the keys have. */
  rank = NaN;
  private runs: Run[] = [];

  get isFull(): boolean {
    return this.bytes > KEPT_BYTES && !this.overflowed;
  }

  get lastRow(): number | undefined {
    return this.runs.at(-1)?.last.row;
  }

  add(last: LoneRow, rank: number): void {
    const { row, key, sourceKey } = last;
    const run = rank === this.rank + 1 ? this.runs.at(-1) : undefined;
    this.rank = rank;
    this.rows.add(row);
    if (run) {
      run.last = last;
      run.length++;
    } else {
      if (this.runs.length === KEPT_RUNS * 2)
        this.runs = this.runs.sort((a, b) => b.length - a.length).slice(0, KEPT_RUNS);
      this.runs.push({ first: last, last, length: 1 });
      this.starts.add(row);
    }
    if (this.overflowed) return;
    const text = JSON.stringify([key.map(([, value]) => value), run ? undefined : sourceKey]);
    this.keys.set(row, text);
    this.bytes += 60 + Buffer.byteLength(text);
  }

  forget(row: number): void {
    this.bytes -= 60 + Buffer.byteLength(this.keys.get(row) ?? '');
    this.keys.delete(row);
  }

  /** Keys go on being kept only if forgetting has made much room, so that a key is not searched again and again. */
  settle(): void {
    this.overflowed = this.bytes > KEPT_BYTES / 2;
  }

  find(row: number): LoneRow | undefined {
    const text = this.keys.get(row);
    if (text === undefined)
      return this.runs.flatMap(({ first, last }) => [first, last]).find((one) => one.row === row);
    const [values, sourceKey] = JSON.parse(text) as [Value[], Row | null];
    const key = at(this.runs, 0).first.key.map(([column], part): KeyValues[0] => [column, at(values, part)]);
    return { row, key, sourceKey: sourceKey ?? undefined };
  }
}
