import type { Recurrence } from '@/lib/core/history/recurrence';
import { plainText } from '@/lib/core/plain/message';
import { type ColumnDiff, type DifferenceType, whyUnfixable } from '@/lib/core/run/difference';
import { readColumnDiffs, readKey } from '@/lib/core/run/difference-view';
import type { DifferenceView, Layout } from '@/lib/core/run/summary';
import type { Both, Side } from '@/lib/core/side';
import { isNull, type Value } from '@/lib/core/values/value';

/** A difference, parsed once for drawing. */
export interface GridRow {
  id: string;
  type: DifferenceType;
  key: Map<string, Value>;
  diffs: Map<string, ColumnDiff>;
  rows: Both<Value[] | null>;
  detail: string | null;
  /** Why reconcile can never fix it. */
  unfixable: string | undefined;
  /** It is no longer open, in the way that `state` says. Its values are still those that the run read. */
  fixed: boolean;
  state: DifferenceView['state'];
  accepted: NonNullable<DifferenceView['accepted']>;
  skipReason: string | null;
  recurrence: Recurrence | null;
}

export const typeLabels: Record<DifferenceType, string> = {
  MISSING_IN_TARGET: 'Source only',
  MISSING_IN_SOURCE: 'Target only',
  ROW_MISMATCH: 'Differs',
  SCHEMA_MISMATCH: 'Schema',
  DUPLICATE_KEY: 'Duplicate key',
  NULL_KEY: 'NULL key',
  EXTRA_IN_TARGET: 'Extra in target',
};

export function toGridRow(view: DifferenceView, layout: Layout): GridRow {
  return {
    id: view.id,
    type: view.differenceType,
    key: readKey(view),
    diffs: readColumnDiffs(view),
    rows: { source: view.sourceRow, target: view.targetRow },
    detail: view.detail && plainText(view.detail),
    unfixable: whyUnfixable(view.differenceType, layout.key.length === 0),
    fixed: view.state !== 'OPEN',
    state: view.state,
    accepted: view.accepted ?? [],
    skipReason: view.skipReason && plainText(view.skipReason),
    recurrence: view.recurrence,
  };
}

/** A cell's value, and the other side's when the server says that they differ. */
export function cellOf(
  row: GridRow,
  side: Side,
  name: string,
  index: number,
): { value: Value | undefined; against?: Value } {
  const diff = row.diffs.get(name);
  if (!diff) return { value: row.rows[side]?.[index] };
  return side === 'source'
    ? { value: diff.sourceValue, against: diff.targetValue }
    : { value: diff.targetValue, against: diff.expectedValue ?? diff.sourceValue };
}

export function isAcceptedCell({ accepted }: GridRow, name: string): boolean {
  return accepted.some(({ column }) => column === name);
}

export function nameOf(row: GridRow): string {
  const parts = [...row.key].map(([column, value]) => `${column} ${isNull(value) ? 'NULL' : value.value}`);
  return parts.join(', ') || [...row.diffs.keys()].join() || 'without a key';
}

/** What stands in the place of a row that a side does not have. */
export function absenceOf({ type, fixed, state }: GridRow, side: Side): string {
  if (type === 'DUPLICATE_KEY') return `The ${side === 'source' ? 'target' : 'source'} repeats this key`;
  return type === 'NULL_KEY'
    ? 'Cannot be matched'
    : `${fixed && state !== 'ACCEPTED' ? 'Was not' : 'Not'} in ${side}`;
}
