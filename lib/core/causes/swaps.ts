import { entryOf } from '../group-by';
import type { ColumnDiff } from '../run/difference';
import { isNull, type Value } from '../values/value';
import { addSample, Groups, type Held, KEPT_SAMPLES } from './groups';
import { RowSet } from './row-set';

/** Where more columns than this made one change in a row, its opposite points at none of them. */
const MOST_PARTNERS = 8;

interface Swap {
  columns: [string, string];
  rows: RowSet;
}

/** Two columns may print one number or time with more or fewer zeros. */
function spelling(value: Value): string | undefined {
  if (isNull(value)) return '\0';
  if (value.clipped) return undefined;
  return value.type === 'Text' || !value.value.includes('.') || !/^[-\d]/.test(value.value)
    ? value.value
    : value.value.replace(/(?:(\.\d*[1-9])|\.)0*(?=$|[+-])/, '$1');
}

/** Finds pairs of columns each of which holds on the target what the other holds on the source. */
export class Swaps extends Groups<Swap & Held & { samples: number[] }> {
  add(row: number, diffs: readonly ColumnDiff[]): void {
    if (diffs.length < 2) return;
    const sources = diffs.map(({ sourceValue, expectedValue }) => spelling(expectedValue ?? sourceValue));
    const held = new Set(sources);
    const earlier = new Map<string, string[]>();
    diffs.forEach(({ column, targetValue }, index) => {
      const [from, to] = [sources[index], spelling(targetValue)];
      if (from === undefined || to === undefined || !held.has(to)) return;
      const change = `${from.length} ${from}${to}`;
      const partners = earlier.get(`${to.length} ${to}${from}`) ?? [];
      for (const other of partners.length > MOST_PARTNERS ? [] : partners) {
        const name = `${other.length} ${other}${column}`;
        const columns: Swap['columns'] = [other, column];
        const swap =
          this.get(name) ??
          this.admit(name, { count: 0, bytes: 500, columns, rows: new RowSet(), samples: [] });
        this.grow(swap, swap.rows.add(row) + (addSample(swap.samples, change.slice(0, 200)) ? 10 : 0));
      }
      entryOf(earlier, change, () => []).push(column);
    });
  }

  /** `rowsOf` gives those of `all` rows in which a column differs. A cell takes part in one swap at most. */
  conclude(all: number, rowsOf: (column: string) => RowSet): Swap[] {
    const proven: Swap[] = [];
    const marks = new Uint8Array(all);
    for (const { columns, rows: every, samples } of [...this.values()].sort((a, b) => b.count - a.count)) {
      const [first, second] = [rowsOf(columns[0]), rowsOf(columns[1])];
      const both = first.count(second.mark(marks.fill(0)));
      for (const rival of proven)
        if (rival.columns.some((column) => columns.includes(column))) rival.rows.mark(marks, 0);
      const count = every.count(marks);
      // Unrelated edits of two columns of few values mirror each other in some of the rows where both happen.
      const usual =
        count >= both * 0.8 &&
        (count >= 24 || samples.length >= 3 || count * 2 > Math.max(first.length, second.length));
      const varied =
        count >= both * 0.05 && samples.length >= Math.max(8, Math.min(KEPT_SAMPLES, count * 0.8));
      if (count > 0 && (usual || varied)) proven.push({ columns, rows: every.where(marks) });
    }
    return proven;
  }
}
