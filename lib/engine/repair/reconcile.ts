import type { Session } from '../../connectors/connector';
import { planComparison } from '../../core/plan/plan-comparison';
import { keyCopyTest } from '../../core/reconcile/key-copy';
import type { RepairOptions } from '../../core/reconcile/request';
import { type DifferenceType, whyUnfixable } from '../../core/run/difference';
import type { Notice } from '../../core/run/notice';
import type { Layout } from '../../core/run/summary';
import { bothSides } from '../../core/side';
import { type Reference, sameTable } from '../../core/table';
import { withDatabases } from '../databases';
import { type Job, prepareSides } from '../prepare';
import { inReadBatches } from '../read-keys';
import { alteredKeyGuard, type Surroundings } from './altered-keys';
import { chosenColumns, decideItems } from './decide-items';
import { ownRead, plannedWrite } from './images';
import type { Item, ItemFix, ItemResult, Journal, Located } from './journal';
import { landFixes } from './land-fixes';
import { refuseMassDelete } from './mass-delete';
import { Preview } from './preview';
import { refuseUnsafe } from './refuse-unsafe';
import { TargetWriter, type WriteResult } from './target-writer';
import { faultOf, resultOf } from './verify-write';

export type { ItemResult, Journal, PlannedWrite } from './journal';

export interface Repair extends Job, Surroundings {
  /** The run's layout, which the tables must still have. */
  layout: Layout;
  options: RepairOptions;
  items: Item[];
}

const TYPE_ORDER: DifferenceType[] = [
  'MISSING_IN_SOURCE',
  'EXTRA_IN_TARGET',
  'ROW_MISMATCH',
  'MISSING_IN_TARGET',
];

/** Makes the target agree with the source on the given differences. It trusts nothing of them but their keys. */
export function reconcile(
  repair: Repair,
  journal: Journal,
  signal?: AbortSignal,
): Promise<{ notices: Notice[]; sql: string[] }> {
  return withDatabases(repair.ends, signal, async (databases) => {
    const { options } = repair;
    const readers = await databases.readBoth();
    const plan = planComparison(await prepareSides(databases, readers, repair), repair.spec, 'repair');
    refuseUnsafe(plan, repair.layout, options);
    const rules = {
      ...options,
      columns: chosenColumns(plan, options.columns),
      mayCopyKey: keyCopyTest(
        plan,
        bothSides((side) => databases.connector(side).lexis),
      ),
    };
    const read = ownRead(plan);
    const { items, unfixable } = sortItems(repair.items, alteredKeyGuard(plan, repair));
    // A repair also reads the columns that the run skipped, whose size only the statistics know.
    const typicalWeight =
      (plan.reads.source.table.estimatedRowBytes ?? 0) + (read.table.estimatedRowBytes ?? 0);
    const weightOf = ({ locator }: Located): number => Math.max(locator.weight, typicalWeight);
    const batches = inReadBatches(items, weightOf);

    if (!options.allowMassDelete)
      await refuseMassDelete(readers.target, read.table, batches, (batch) =>
        decideItems(plan, readers, rules, batch),
      );
    await journal.settle(unfixable);

    async function decide(batch: Located[]): Promise<ItemFix[]> {
      const { fixes, results } = await decideItems(plan, readers, rules, batch);
      await journal.settle(results);
      return fixes;
    }
    const settle = (results: WriteResult<ItemFix>[]): Promise<void> =>
      journal.settle(results.map((result) => resultOf(plan, read, result)));
    const writerOn = (session: Session, guardedReferences: Reference[]): TargetWriter<ItemFix> =>
      new TargetWriter({
        session,
        read,
        guardedReferences,
        fault: (fix, after) => faultOf(plan, fix, after),
      });

    const references = await readers.target.references(read.table);
    const cascading = references.filter(({ cascades }) => cascades);
    const forbidden = options.allowCascade ? [] : cascading;
    if (options.dryRun) {
      const preview = new Preview(writerOn(readers.target, forbidden));
      for (const batch of batches) await settle(await preview.add(await decide(batch)));
      return { notices: [], sql: preview.sql };
    }

    const session = await databases.writeTarget();
    let writesValues = false;
    await landFixes(items, {
      // Even an allowed cascade within the table waits, since other fixes may yet move its rows out of the way.
      writer: writerOn(
        session,
        cascading.filter(({ from }) => !options.allowCascade || sameTable(from, read.table)),
      ),
      lastResortWriter: writerOn(session, forbidden),
      reader: readers.target,
      read,
      references,
      weightOf,
      async decide(batch) {
        const fixes = await decide(batch);
        writesValues ||= fixes.some(({ kind }) => kind !== 'delete');
        await journal.willWrite(fixes.map((fix) => plannedWrite(read, fix)));
        return fixes;
      },
      settle,
    });
    return { notices: writesValues ? await readers.target.checkSequences(read.table) : [], sql: [] };
  });
}

/** Deletes come first, because they free keys and unique values. */
function sortItems(
  all: Item[],
  whyUnsafe: (item: Located) => string | undefined,
): { items: Located[]; unfixable: ItemResult[] } {
  const items: Located[] = [];
  const unfixable: ItemResult[] = [];
  for (const { id, type, locator } of all) {
    const reason = whyUnfixable(type, !locator) ?? (locator && whyUnsafe({ id, type, locator }));
    if (reason) unfixable.push({ id, result: 'skipped', reason });
    else if (locator) items.push({ id, type, locator });
  }
  return { items: items.sort((a, b) => TYPE_ORDER.indexOf(a.type) - TYPE_ORDER.indexOf(b.type)), unfixable };
}
