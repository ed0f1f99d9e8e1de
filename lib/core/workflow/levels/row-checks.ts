import { identityOf } from '../../plan/keys';
import type { Plan } from '../../plan/plan';
import type { Difference } from '../../run/difference';
import { isNull, type Value } from '../../values/value';
import type { RowCheck, RowResult } from '../results';

const LONGEST_SHOWN = 500;

/** A value as a workflow's results show it. The store refuses NUL and half of a surrogate pair. */
export function shownValue(value: Value): string | null {
  if (isNull(value)) return null;
  const cut = value.value.length > LONGEST_SHOWN || value.clipped;
  const text = `${value.clipped?.offset ? '…' : ''}${value.value.slice(0, LONGEST_SHOWN)}${cut ? '…' : ''}`;
  return text.replaceAll('\0', '␀').replace(/\p{Cs}/gu, '\uFFFD');
}

function resultOf({ type, rows }: Difference, confirmed: boolean): RowResult {
  if (type === 'ROW_MISMATCH') return confirmed ? 'MISMATCH' : 'POSSIBLE_MISMATCH';
  if (type === 'DUPLICATE_KEY') return rows.source ? 'DUPLICATE_SOURCE' : 'DUPLICATE_TARGET';
  return rows.source ? 'NOT_FOUND_TARGET' : 'NOT_FOUND_SOURCE';
}

/** One row result, with the differences that it stands for. */
export interface FailedRow extends Omit<RowCheck, 'partition'> {
  /** The same in each partition that meets this row. Undefined for a row that has no key. */
  identity?: string;
  differences: Difference[];
}

/** All the repeats of one key make one result. */
export function failedRowsOf(plan: Plan, differences: Iterable<Difference>, confirmed: boolean): FailedRow[] {
  const rows: FailedRow[] = [];
  const known = new Map<string | undefined, FailedRow>();
  for (const difference of differences) {
    const { locator, type, key, columnDiffs } = difference;
    const result = resultOf(difference, confirmed);
    const identity = locator && `${type} ${identityOf(plan, locator)}`;
    const earlier = identity === undefined ? undefined : known.get(identity);
    if (earlier) {
      if (earlier.result !== result) earlier.result = 'DUPLICATE_BOTH_SIDES';
      earlier.differences.push(difference);
      continue;
    }
    const whole = key.length > 0 ? [] : (difference.rows.source ?? difference.rows.target ?? []);
    const row: FailedRow = {
      identity,
      result,
      // With no key, a row is known by all its values.
      key: [...key, ...whole.map((value, index) => [plan.columns[index]?.name ?? '', value] as const)].map(
        ([column, value]) => ({ column, value: shownValue(value) }),
      ),
      cells: columnDiffs.map(({ column, sourceValue, targetValue }) => ({
        column,
        source: shownValue(sourceValue),
        target: shownValue(targetValue),
      })),
      differences: [difference],
    };
    known.set(identity, row);
    rows.push(row);
  }
  return rows;
}
