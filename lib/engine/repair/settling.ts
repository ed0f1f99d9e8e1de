/** A copy that lags has differences that mend themselves. Only one whose rows stand still is written. */
import { hash } from 'node:crypto';
import type { Session } from '../../connectors/connector';
import { isWritten } from '../../core/compare/key-rows';
import { identifyKey, identifyRow, searchKeys } from '../../core/plan/keys';
import type { Plan } from '../../core/plan/plan';
import { type Row, sameRow } from '../../core/values/value';
import type { Decided } from './decide-items';
import type { ItemFix } from './journal';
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
    else kept.results.push({ id: fix.item.id, result: 'skipped', reason: STILL_CHANGING });
  }
  return kept;
}

/** Skips the fixes whose rows are not as they were when the settling time began. */
export function keepSteady(decided: Decided, prints: Prints | undefined): Decided {
  return prints ? keep(decided, (fix) => prints.get(fix.item.id) === printOf(fix)) : decided;
}

/** Refuses the fixes whose source rows have changed since they were decided. */
export async function changedOnSource(
  plan: Plan,
  source: Session,
  fixes: ItemFix[],
): Promise<Refused<ItemFix>[]> {
  const now = new Map<string, Row[]>();
  const wanted = fixes.flatMap(({ item }) => searchKeys(plan, 'source', item.locator));
  for await (const some of source.lookup(plan.reads.source, wanted)) {
    for (const { row } of some.filter((found) => isWritten(plan, 'source', found.row))) {
      const identity = identifyRow(plan, 'source', row);
      now.set(identity, [...(now.get(identity) ?? []), row]);
    }
  }
  return fixes.flatMap((fix) => {
    const { keys } = fix.item.locator;
    const rows = now.get(identifyKey(plan, keys.source ?? keys.target ?? [])) ?? [];
    const same = fix.source ? rows.some((row) => sameRow(row, fix.source ?? [])) : rows.length === 0;
    return same ? [] : [{ fix, landed: false, reason: STILL_CHANGING, retry: false }];
  });
}
