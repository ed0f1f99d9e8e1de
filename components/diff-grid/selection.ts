import type { DifferenceSelection } from '@/lib/core/reconcile/request';
import { type DifferenceType, differenceTypes, whyUnfixable } from '@/lib/core/run/difference';
import type { RunSummary } from '@/lib/core/run/summary';
import type { GridFilter } from './grid-filter';
import type { GridRow } from './grid-row';

/** The ticked rows or, when `all` is set, every row but those. Rows need not be loaded to be part of "all". */
export interface Selection {
  all: boolean;
  rows: ReadonlyMap<string, DifferenceType>;
}

export const NOTHING: Selection = { all: false, rows: new Map() };
export const EVERYTHING: Selection = { all: true, rows: new Map() };

export type TypeCounts = Partial<Record<DifferenceType, number>>;

export function totalOf(counts: TypeCounts): number {
  return Object.values(counts).reduce((sum, count) => sum + count, 0);
}

export function isSelectable({ unfixable, fixed }: GridRow): boolean {
  return !unfixable && !fixed;
}

export function isSelected({ all, rows }: Selection, row: GridRow): boolean {
  return isSelectable(row) && rows.has(row.id) !== all;
}

export function toggled(selection: Selection, row: GridRow): Selection {
  if (!isSelectable(row)) return selection;
  const rows = new Map(selection.rows);
  if (!rows.delete(row.id)) rows.set(row.id, row.type);
  return { ...selection, rows };
}

/** A selection as it was when Reconcile was clicked. No later filter or refresh changes it. */
export interface Rows {
  total: number;
  counts: TypeCounts;
  request: Partial<DifferenceSelection>;
}

/** The two choices of the reconcile dialog. Neither is `chosen` unless the user has ticked it in the grid. */
export interface Offer {
  ticked: Rows;
  all: Rows;
  /** Follows "All 1,240". */
  within: string;
  chosen?: 'ticked' | 'all';
}

/** The filter, under which `open` rows are listed, bounds only "all". A ticked row stays selected when it hides it. */
export function rowsOf(
  run: RunSummary,
  { all, rows }: Selection,
  { type: only, ...filter }: GridFilter,
  open: TypeCounts,
): Rows {
  const types = differenceTypes.filter(
    (type) => (!all || (only ?? type) === type) && !whyUnfixable(type, run.layout?.key.length === 0),
  );
  const counts = Object.fromEntries(
    types.map((type) => {
      const named = [...rows.values()].filter((one) => one === type).length;
      return [type, all ? Math.max(0, (open[type] ?? 0) - named) : named];
    }),
  );
  const [total, ids] = [totalOf(counts), [...rows.keys()]];
  return {
    total,
    counts,
    request: all
      ? { reconcileAll: true, ...filter, differenceTypes: types, exceptIds: ids, atMost: total }
      : { differenceIds: ids },
  };
}
