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
export function fixableTypes(run: RunSummary, filter: DifferenceType | undefined): DifferenceType[] {
  return differenceTypes.filter(
    (type) => (filter ?? type) === type && !whyUnfixable(type, run.layout?.key.length === 0),
  );
}

export function countSelected(
  run: RunSummary,
  selection: Selection,
  types: readonly DifferenceType[],
): number {
  const named = [...selection.rows.values()].filter((type) => types.includes(type)).length;
  return selection.all
    ? Math.max(0, types.reduce((sum, type) => sum + run[counterOf[type]], 0) - named)
    : named;
}

/** The listed rows one by one, but for those that were unticked from "all". */
export function spelledOut(
  { all, rows }: Selection,
  listed: readonly Pick<DifferenceView, 'id' | 'differenceType'>[],
): Selection {
  const kept = listed.filter(({ id }) => !(all && rows.has(id)));
  return { all: false, rows: new Map(kept.map(({ id, differenceType }) => [id, differenceType])) };
}
