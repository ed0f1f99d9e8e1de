import type { Session } from '../connectors/connector';
import { examineKey } from '../core/compare/compare-row';
import { KeyRows, type Rechecked } from '../core/compare/key-rows';
import { identifyKey, identifyRow, searchKeys } from '../core/plan/keys';
import type { Plan } from '../core/plan/plan';
import type { Locator } from '../core/run/difference';
import { awaitBoth, type Both, bothSides } from '../core/side';
import type { Row } from '../core/values/value';

export const KEYS_PER_READ = 1000;
const BYTES_PER_READ = 8 << 20;

/** Divides items so that each part's rows fit in memory, and its keys in one statement. */
export function inReadBatches<T>(
  items: readonly T[],
  weightOf: (item: T) => number,
  size = KEYS_PER_READ,
  bytes = BYTES_PER_READ,
): T[][] {
  const batches: T[][] = [];
  let weight = 0;
  for (const item of items) {
    const batch = batches.at(-1);
    weight += weightOf(item);
    if (batch && batch.length < size && weight <= bytes) {
      batch.push(item);
    } else {
      batches.push([item]);
      weight = weightOf(item);
    }
  }
  return batches;
}

/**
 * Reads keys again on both sides, and says what differs now. Re-verify, settling and every repair ask here.
 * Rows whose key only a collation calls equal are left out.
 */
export async function recheck(
  plan: Plan,
  sessions: Both<Session>,
  locators: readonly Locator[],
): Promise<Rechecked[]> {
  const byIdentity = new Map<string, Both<KeyRows>>();
  const results = locators.map(({ keys }) => {
    const identity = identifyKey(plan, keys.source ?? keys.target ?? []);
    const found = byIdentity.get(identity) ?? bothSides((side) => new KeyRows(plan, side));
    byIdentity.set(identity, found);
    return found;
  });
  await awaitBoth(async (side) => {
    const keys: Row[] = [];
    for (const locator of locators) for (const key of searchKeys(plan, side, locator)) keys.push(key);
    for await (const some of sessions[side].lookup(plan.reads[side], keys)) {
      for (const { row, inScope } of some) {
        const found = byIdentity.get(identifyRow(plan, side, row))?.[side];
        if (found && inScope) found.add(row);
        else if (found) found.outsideScope = true;
      }
    }
  });
  return results.map((found) => ({
    found,
    finding: examineKey(plan, { source: found.source.rows, target: found.target.rows }),
  }));
}
