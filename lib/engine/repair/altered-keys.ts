import { identityOf } from '../../core/plan/keys';
import { alteredIdentities } from '../../core/plan/narrow-keys';
import type { Plan } from '../../core/plan/plan';
import type { Item, Located } from './journal';

/** What a run found besides the chosen items. */
export interface Surroundings {
  /** All of its Source only differences, chosen or not. */
  sourceOnly: Item[];
  /** It stopped at its limit, so there may be more. */
  capped: boolean;
}

/** Says why an item must be left alone because the target cannot hold a source key exactly. */
export function alteredKeyGuard(
  plan: Plan,
  { sourceOnly, capped }: Surroundings,
): (item: Located) => string | undefined {
  const alteredBy = ({ type, locator }: Item): string[] =>
    type === 'MISSING_IN_TARGET' && locator?.keys.source ? alteredIdentities(plan, locator.keys.source) : [];
  const copies = new Set(sourceOnly.flatMap(alteredBy));
  return (item) => {
    if (alteredBy(item).length > 0)
      return "The target cannot hold this key exactly. Widen the target's key column.";
    if (item.type !== 'MISSING_IN_SOURCE' || copies.size === 0) return undefined;
    return capped || copies.has(identityOf(plan, item.locator))
      ? "This may be the target's copy of a source row whose key it cannot hold exactly, so it was not deleted. Widen the target's key column."
      : undefined;
  };
}
