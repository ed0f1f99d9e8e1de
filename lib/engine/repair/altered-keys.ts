import { keyColumnsOf } from '../../connectors/shared/reads';
import { identityOf } from '../../core/plan/keys';
import { alteredIdentities } from '../../core/plan/narrow-keys';
import type { Plan } from '../../core/plan/plan';
import { sides } from '../../core/side';
import type { Stream } from '../batches';
import type { Item, Located } from './journal';

/** With more such keys than this, any Target only row is taken for a copy. */
const MOST_COPIES = 200_000;

/** What a run found besides the chosen items. */
export interface Surroundings {
  /** All of its Source only differences, chosen or not. */
  sourceOnly(): Stream<Item>;
  /** It does not list every difference, so there may be more. */
  capped: boolean;
}

function hasIntegerKey(plan: Plan): boolean {
  const columns = sides.flatMap((side) => keyColumnsOf(plan.reads[side]));
  return columns.every(({ type }) => type.kind === 'integer' && !type.holdsAnyCell);
}

/** Says why an item must be left alone because the target cannot hold a source key exactly. */
export async function alteredKeyGuard(
  plan: Plan,
  run: Surroundings,
  hasTargetOnly: boolean,
): Promise<(item: Located) => string | undefined> {
  const alteredBy = ({ type, locator }: Item): string[] =>
    type === 'MISSING_IN_TARGET' && locator?.keys.source ? alteredIdentities(plan, locator.keys.source) : [];
  const copies = new Set<string>();
  for await (const items of hasTargetOnly && !hasIntegerKey(plan) ? run.sourceOnly() : []) {
    for (const identity of items.flatMap(alteredBy)) copies.add(identity);
    if (copies.size > MOST_COPIES) break;
  }
  return (item) => {
    if (alteredBy(item).length > 0)
      return "The target cannot hold this key exactly. Widen the target's key column.";
    if (item.type !== 'MISSING_IN_SOURCE' || copies.size === 0) return undefined;
    return run.capped || copies.size > MOST_COPIES || copies.has(identityOf(plan, item.locator))
      ? "This may be the target's copy of a source row whose key it cannot hold exactly, so it was not deleted. Widen the target's key column."
      : undefined;
  };
}
