import type { Plan } from '../../plan/plan';
import type { Difference } from '../../run/difference';
import { isNull, type Value } from '../../values/value';
import type { LevelResult, RowCheck, RowResult } from '../results';

const LONGEST_SHOWN = 500;

/** A value as a workflow's results show it. The store refuses NUL and half of a surrogate pair. */
export function shownValue(value: Value): string | null {
  if (isNull(value)) return null;
  const cut = value.value.length > LONGEST_SHOWN || value.clipped;
  const text = `${value.clipped?.offset ? '…' : ''}${value.value.slice(0, LONGEST_SHOWN)}${cut ? '…' : ''}`;
  return text.replaceAll('\0', '␀').replace(/\p{Cs}/gu, '\uFFFD');
}

export function resultOf({ type, rows }: Difference, confirmed: boolean): RowResult {
  if (type === 'ROW_MISMATCH') return confirmed ? 'MISMATCH' : 'POSSIBLE_MISMATCH';
  if (type === 'DUPLICATE_KEY') return rows.source ? 'DUPLICATE_SOURCE' : 'DUPLICATE_TARGET';
  return rows.source ? 'NOT_FOUND_TARGET' : 'NOT_FOUND_SOURCE';
}

export function checkRow(
  plan: Plan,
  { key, rows, columnDiffs }: Difference,
): Pick<RowCheck, 'key' | 'cells'> {
  // With no key, a row is known by all its values.
  const whole = key.length > 0 ? [] : (rows.source ?? rows.target ?? []);
  return {
    key: [...key, ...whole.map((value, index) => [plan.columns[index]?.name ?? '', value] as const)].map(
      ([column, value]) => ({ column, value: shownValue(value) }),
    ),
    cells: columnDiffs.map(({ column, sourceValue, targetValue }) => ({
      column,
      source: shownValue(sourceValue),
      target: shownValue(targetValue),
    })),
  };
}

export function judgeRows(plan: Plan, someDiffer: boolean): LevelResult {
  if (someDiffer || plan.schemaDifferences.length > 0) return 'FAILURE';
  const unread = plan.notices.some(({ code }) => code === 'COLUMN_SKIPPED');
  return unread || plan.reads.source.table.caveat || plan.reads.target.table.caveat ? 'WARNING' : 'SUCCESS';
}
