import type { DifferenceSelection } from '@/lib/core/reconcile/request';
import { counterOf, type DifferenceType, differenceTypes, whyUnfixable } from '@/lib/core/run/difference';
import type { DifferenceView, RunSummary } from '@/lib/core/run/summary';
import type { GridRow } from './grid-row';

/** The ticked rows or, when `all` is set, every row but those. Rows need not be loaded to be part of "all". */
export interface Selection {
  all: boolean;
  rows: ReadonlyMap<string, DifferenceType>;
}

export const NOTHING: Selection = { all: false, rows: new Map() };
export const EVERYTHING: Selection = { all: true, rows: new Map() };

export function isSelected({ all, rows }: Selection, row: GridRow): boolean {
  return !row.unfixable && rows.has(row.id) !== all;
}

export function toggled(selection: Selection, row: GridRow): Selection {
  if (row.unfixable) return selection;
  const rows = new Map(selection.rows);
  if (!rows.delete(row.id)) rows.set(row.id, row.type);
  return { ...selection, rows };
}

/** The types that reconcile can fix, within the grid's filter. */
function fixableTypes(run: RunSummary, filter: DifferenceType | undefined): DifferenceType[] {
  return differenceTypes.filter(
    (type) => (filter ?? type) === type && !whyUnfixable(type, run.layout?.key.length === 0),
  );
}

/** A selection as it was when Reconcile was clicked. No later filter or refresh changes it. */
export interface Rows {
  total: number;
  counts: Partial<Record<DifferenceType, number>>;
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

/** The filter bounds only "all". A ticked row stays selected when a filter hides it. */
export function rowsOf(run: RunSummary, { all, rows }: Selection, filter?: DifferenceType): Rows {
  const types = fixableTypes(run, all ? filter : undefined);
  const counts = types.map((type) => {
    const named = [...rows.values()].filter((one) => one === type).length;
    return [type, all ? Math.max(0, run[counterOf[type]] - named) : named] as const;
  });
  const total = counts.reduce((sum, [, count]) => sum + count, 0);
  const ids = [...rows].filter(([, type]) => types.includes(type)).map(([id]) => id);
  return {
    total,
    counts: Object.fromEntries(counts),
    request: all
      ? { reconcileAll: true, differenceTypes: types, exceptIds: ids, atMost: total }
      : { differenceIds: ids },
  };
}

/** The listed rows one by one, but for those that were unticked from "all". */
export function spelledOut(
  { all, rows }: Selection,
  listed: readonly Pick<DifferenceView, 'id' | 'differenceType'>[],
): Selection {
  const kept = listed.filter(({ id }) => !(all && rows.has(id)));
  return { all: false, rows: new Map(kept.map(({ id, differenceType }) => [id, differenceType])) };
}
