import { describeDifference } from '../../core/compare/compare-row';
import type { Plan } from '../../core/plan/plan';
import type { Difference } from '../../core/run/difference';
import { batchesOf } from '../batches';
import { withDatabases } from '../databases';
import type { ItemFix, Journal } from './journal';
import { prepareRepair, type Repair } from './prepare-repair';
import { keep, printOf, type Prints } from './settling';

function isAsRecorded(plan: Plan, { source, asRead }: ItemFix, recorded: Difference | undefined): boolean {
  if (!recorded) return false;
  const { rows } = describeDifference(plan, recorded.type, { source, target: asRead });
  return JSON.stringify(rows) === JSON.stringify(recorded.rows);
}

export interface FirstLook {
  /** What the run recorded, which is only part of each row. */
  recorded(ids: string[]): Promise<Map<string, Difference>>;
  keep(prints: Prints): Promise<unknown>;
}

/**
 * Reads the rows and writes none. It settles the differences that are gone or have changed, and counts the rest.
 * The first look has no prints to go by, and takes them.
 */
export function look(
  repair: Repair,
  first: FirstLook | undefined,
  journal: Journal,
  signal?: AbortSignal,
): Promise<number> {
  return withDatabases(repair.ends, signal, async (databases) => {
    // Deletes are counted when the time is up, since these may be on their way.
    const options = { ...repair.options, allowMassDelete: true };
    const { plan, items, weightOf, decide } = await prepareRepair(databases, await databases.readBoth(), {
      ...repair,
      options,
    });
    let steady = 0;
    for await (const batch of batchesOf(items, weightOf)) {
      const found = await first?.recorded(batch.map(({ id }) => id));
      const { fixes, results } = keep(
        await decide(batch),
        (fix) => !found || isAsRecorded(plan, fix, found.get(fix.item.id)),
      );
      await journal.settle(results);
      await first?.keep(new Map(fixes.map((fix) => [fix.item.id, printOf(fix)])));
      steady += fixes.length;
    }
    return steady;
  });
}
