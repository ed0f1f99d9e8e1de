import type { Session } from '../../connectors/connector';
import { at } from '../../core/at';
import { RowproofError } from '../../core/errors';
import { findByName } from '../../core/names';
import type { Plan } from '../../core/plan/plan';
import { decideFix, type FixRules } from '../../core/reconcile/decide-fix';
import type { RepairOptions } from '../../core/reconcile/request';
import type { Both } from '../../core/side';
import { readKeys } from '../read-keys';
import { ownRow } from './images';
import type { ItemFix, ItemResult, Located } from './journal';

export interface Decided {
  fixes: ItemFix[];
  /** The items that need no write, or may have none. */
  results: ItemResult[];
}

/** Reads the items' rows afresh on both sides, and decides what each needs. */
export async function decideItems(
  plan: Plan,
  readers: Both<Session>,
  rules: FixRules,
  items: Located[],
): Promise<Decided> {
  const found = await readKeys(
    plan,
    readers,
    items.map(({ locator }) => locator),
  );
  const decided: Decided = { fixes: [], results: [] };
  items.forEach((item, index) => {
    const decision = decideFix(plan, at(found, index), rules);
    if (decision.action === 'write') {
      const { kind, source, before, values, model, leftAlone } = decision.fix;
      const own = before && ownRow(plan, before);
      decided.fixes.push({ kind, source, before: own, values, model, leftAlone, asRead: before, item });
    } else if (decision.action === 'skip') {
      decided.results.push({ id: item.id, result: 'skipped', reason: decision.reason });
    } else {
      decided.results.push({ id: item.id, result: 'resolved' });
    }
  });
  return decided;
}

export function chosenColumns(plan: Plan, names: RepairOptions['columns']): Set<string> | undefined {
  const find = (name: string): string => {
    const column =
      findByName(name, plan.layout.columns, (one) => one.name) ??
      plan.layout.columns.find(({ target }) => target?.name === name);
    if (!column)
      throw new RowproofError(
        'COLUMN_NOT_FOUND',
        `"${name}" is not one of the columns that this run compared.`,
      );
    return column.name;
  };
  return names ? new Set(names.map(find)) : undefined;
}
