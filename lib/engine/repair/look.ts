import { describeDifference } from '../../core/compare/compare-row';
import type { Plan } from '../../core/plan/plan';
import type { Difference } from '../../core/run/difference';
import { withDatabases } from '../databases';
import { inReadBatches } from '../recheck';
import type { ItemFix, Journal } from './journal';
import { prepareRepair, type Repair } from './prepare-repair';
import { keep, printOf, type Prints } from './settling';

function isAsRecorded(plan: Plan, { source, asRead }: ItemFix, recorded: Difference | undefined): boolean {
  if (!recorded) return false;
  const { rows } = describeDifference(plan, recorded.type, { source, target: asRead });
  return JSON.stringify(rows) === JSON.stringify(recorded.rows);
}

/**
 * Reads the rows and writes none. It settles the differences that are gone or have changed, and returns the prints
 * of the rest. The first look has no prints, and goes by what the run `recorded`, which is only part of each row.
 */
export function look(
  repair: Repair,
  recorded: (ids: string[]) => Promise<Map<string, Difference>>,
  journal: Journal,
  signal?: AbortSignal,
): Promise<Prints> {
  return withDatabases(repair.ends, signal, async (databases) => {
    // Deletes are counted when the time is up, since these may be on their way.
    const options = { ...repair.options, allowMassDelete: true };
    const { plan, items, unfixable, weightOf, decide } = await prepareRepair(databases, {
      ...repair,
      options,
    });
    await journal.settle(unfixable);
    const prints = new Map<string, string>();
    for (const batch of inReadBatches(items, weightOf)) {
      const found = repair.prints ? undefined : await recorded(batch.map(({ id }) => id));
      const { fixes, results } = keep(
        await decide(batch),
        (fix) => !found || isAsRecorded(plan, fix, found.get(fix.item.id)),
      );
      await journal.settle(results);
      for (const fix of fixes) prints.set(fix.item.id, printOf(fix));
    }
    return prints;
  });
}
