/** A copy that lags has differences that mend themselves. Only one whose rows stand still is written. */
import { hash } from 'node:crypto';
import type { Session } from '../../connectors/connector';
import { at } from '../../core/at';
import type { Plan } from '../../core/plan/plan';
import { sameRow } from '../../core/values/value';
import { readKeys } from '../recheck';
import type { Decided } from './decide-items';
import { type ItemFix, skipItem } from './journal';
import type { Refused } from './target-writer';

/** By difference, a hash of its whole rows on both sides. */
export type Prints = ReadonlyMap<string, string>;

const STILL_CHANGING =
  'The row changed on the source or the target during the settling time, so it was not written.';

export function printOf({ source, before }: ItemFix): string {
  return hash('sha256', JSON.stringify([source, before]), 'base64');
}

/** Skips the fixes that are not steady. */
export function keep({ fixes, results }: Decided, isSteady: (fix: ItemFix) => boolean): Decided {
  const kept: Decided = { fixes: [], results: [...results] };
  for (const fix of fixes) {
    if (isSteady(fix)) kept.fixes.push(fix);
    else kept.results.push(skipItem(fix.item, STILL_CHANGING));
  }
  return kept;
}

/** Refuses the fixes whose source rows have changed since they were decided. */
export async function changedOnSource(
  plan: Plan,
  source: Session,
  fixes: ItemFix[],
): Promise<Refused<ItemFix>[]> {
  const locators = fixes.map(({ item }) => item.locator);
  // A row that has turned up outside the run's WHERE condition is a change too.
  const now = await readKeys(plan, 'source', source, locators, { ...plan.reads.source, where: undefined });
  return fixes.flatMap((fix, index) => {
    const { rows, count } = at(now, index);
    const same = fix.source ? rows.some((row) => sameRow(row, fix.source ?? [])) : count === 0;
    return same ? [] : [{ fix, landed: false, reason: STILL_CHANGING, retry: false }];
  });
}
