import { asListed, isAccepted } from '../acceptances/marks';
import type { Value } from '../values/value';
import type { ColumnDiff, Difference } from './difference';
import type { DifferenceView } from './summary';

export function toDifferenceView(
  id: string,
  difference: Difference,
  marks: Pick<DifferenceView, 'state' | 'skipReason' | 'recurrence'> = {
    state: isAccepted(difference) ? 'ACCEPTED' : 'OPEN',
    skipReason: null,
    recurrence: null,
  },
): DifferenceView {
  const { type, key, columnDiffs, rows, detail, accepted } = asListed(difference);
  return {
    id,
    differenceType: type,
    keyJson: JSON.stringify(Object.fromEntries(key)),
    columnDiffsJson: JSON.stringify(columnDiffs),
    sourceRow: rows.source && [...rows.source],
    targetRow: rows.target && [...rows.target],
    detail: detail ?? null,
    ...(accepted && { accepted: accepted.map(({ by, column }) => ({ by, column })) }),
    ...marks,
  };
}

export function readKey({ keyJson }: DifferenceView): Map<string, Value> {
  return new Map(Object.entries(JSON.parse(keyJson) as Record<string, Value>));
}

export function readColumnDiffs({ columnDiffsJson }: DifferenceView): Map<string, ColumnDiff> {
  return new Map((JSON.parse(columnDiffsJson) as ColumnDiff[]).map((diff) => [diff.column, diff]));
}
