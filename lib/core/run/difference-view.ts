import type { Value } from '../values/value';
import type { ColumnDiff, Difference } from './difference';
import type { DifferenceView } from './summary';

export function toDifferenceView(
  id: string,
  { type, key, columnDiffs, rows, detail }: Difference,
  marks: Pick<DifferenceView, 'state' | 'skipReason' | 'recurrence'> = {
    state: 'OPEN',
    skipReason: null,
    recurrence: null,
  },
): DifferenceView {
  return {
    id,
    differenceType: type,
    keyJson: JSON.stringify(Object.fromEntries(key)),
    columnDiffsJson: JSON.stringify(columnDiffs),
    sourceRow: rows.source && [...rows.source],
    targetRow: rows.target && [...rows.target],
    detail: detail ?? null,
    ...marks,
  };
}

export function readKey({ keyJson }: DifferenceView): Map<string, Value> {
  return new Map(Object.entries(JSON.parse(keyJson) as Record<string, Value>));
}

export function readColumnDiffs({ columnDiffsJson }: DifferenceView): Map<string, ColumnDiff> {
  return new Map((JSON.parse(columnDiffsJson) as ColumnDiff[]).map((diff) => [diff.column, diff]));
}
