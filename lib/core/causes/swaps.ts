import { at } from '../at';
import type { ColumnDiff } from '../run/difference';
import { isNull, type Value } from '../values/value';

const KEPT_SAMPLES = 64;

interface Swap {
  columns: [string, string];
  rows: number[];
  samples: Set<string>;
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
export class Swaps {
  private readonly seen = new Map<string, Swap>();

  add(row: number, diffs: readonly ColumnDiff[]): void {
    if (diffs.length < 2) return;
    const earlier = new Map<string, string[]>();
    for (const { column, sourceValue, targetValue, expectedValue } of diffs) {
      const [from, to] = [spelling(expectedValue ?? sourceValue), spelling(targetValue)];
      if (from === undefined || to === undefined) continue;
      const change = `${from.length} ${from}${to}`;
      for (const other of earlier.get(`${to.length} ${to}${from}`) ?? []) {
        const name = JSON.stringify([other, column]);
        const swap = this.seen.get(name) ?? { columns: [other, column], rows: [], samples: new Set() };
        this.seen.set(name, swap);
        swap.rows.push(row);
        if (swap.samples.size < KEPT_SAMPLES) swap.samples.add(change.slice(0, 200));
      }
      earlier.set(change, [...(earlier.get(change) ?? []), column]);
    }
  }

  /** `rowsOf` gives the rows in which a column differs. A cell takes part in one swap at most. */
  conclude(rowsOf: (column: string) => readonly number[]): Pick<Swap, 'columns' | 'rows'>[] {
    const proven: Pick<Swap, 'columns' | 'rows'>[] = [];
    for (const { columns, rows: all, samples } of [...this.seen.values()].sort(
      (a, b) => b.rows.length - a.rows.length,
    )) {
      const rivals = proven.filter((swap) => swap.columns.some((column) => columns.includes(column)));
      const taken = new Set(rivals.flatMap((swap) => swap.rows));
      const rows = all.filter((row) => !taken.has(row));
      const [first, second] = [rowsOf(at(columns, 0)), new Set(rowsOf(at(columns, 1)))];
      const both = first.filter((row) => second.has(row)).length;
      // Unrelated edits of two columns of few values mirror each other in some of the rows where both happen.
      const usual =
        rows.length >= both * 0.8 &&
        (rows.length >= 24 || samples.size >= 3 || rows.length * 2 > Math.max(first.length, second.size));
      const varied =
        rows.length >= both * 0.05 && samples.size >= Math.max(8, Math.min(KEPT_SAMPLES, rows.length * 0.8));
      if (rows.length > 0 && (usual || varied)) proven.push({ columns, rows });
    }
    return proven;
  }
}
