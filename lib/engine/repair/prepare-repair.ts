import type { Session, WritableSession } from '../../connectors/connector';
import type { Plan, TableRead } from '../../core/plan/plan';
import { keyCopyTest } from '../../core/reconcile/key-copy';
import { NO_REACH, type Reach } from '../../core/reconcile/reach';
import type { RepairOptions } from '../../core/reconcile/request';
import { type DifferenceType, whyUnfixable } from '../../core/run/difference';
import type { Notice } from '../../core/run/notice';
import type { Layout } from '../../core/run/summary';
import { bothSides } from '../../core/side';
import { type Databases, writable } from '../databases';
import { type Job, prepareSides } from '../prepare';
import { inReadBatches } from '../recheck';
import { alteredKeyGuard, type Surroundings } from './altered-keys';
import { chosenColumns, type Decided, decideItems } from './decide-items';
import { ownRead } from './images';
import type { Item, ItemResult, Located } from './journal';
import { refuseMassDelete } from './mass-delete';
import { planRepair } from './plan-repair';
import { hidesKeys, refuseUnsafe, refuseUnwritable } from './refuse-unsafe';
import { keepSteady, type Prints } from './settling';

export interface Repair extends Job, Surroundings {
  /** The run's layout, which the tables must still have. */
  layout: Layout;
  options: RepairOptions;
  items: Item[];
  /** Under a settling time: only rows that still have these prints are written. */
  prints?: Prints;
}

export interface PreparedRepair {
  plan: Plan;
  source: Session;
  /** A read-only session on the target. */
  reader: WritableSession;
  read: TableRead;
  reach: Reach;
  notices: Notice[];
  items: Located[];
  unfixable: ItemResult[];
  weightOf: (item: Located) => number;
  decide: (items: Located[]) => Promise<Decided>;
}

const TYPE_ORDER: DifferenceType[] = [
  'MISSING_IN_SOURCE',
  'EXTRA_IN_TARGET',
  'ROW_MISMATCH',
  'MISSING_IN_TARGET',
];

/** Plans a repair, and refuses it whole if it is not safe. Reconcile, its preview and the fix script all start here. */
export async function prepareRepair(databases: Databases, repair: Repair): Promise<PreparedRepair> {
  const { options } = repair;
  const readers = await databases.readBoth();
  const reader = writable(readers.target);
  const sides = await prepareSides(databases, readers, { ...repair, epochs: repair.layout.epochs ?? [] });
  const plan = await planRepair(readers, sides, repair.spec);
  refuseUnsafe(plan, repair.layout, options);
  const read = ownRead(plan);
  const rules = {
    ...options,
    columns: chosenColumns(plan, options.columns),
    hidesKeys: plan.options.visibleRowsOnly && (await hidesKeys(reader, read)),
    mayCopyKey: keyCopyTest(
      plan,
      bothSides((side) => databases.connector(side).lexis),
    ),
  };
  const decide = async (batch: Located[]): Promise<Decided> =>
    keepSteady(await decideItems(plan, readers, rules, batch), repair.prints);
  const { items, unfixable } = sortItems(repair.items, alteredKeyGuard(plan, repair));
  // A repair also reads the columns that the run skipped, whose size only the statistics know.
  const typicalWeight =
    (plan.reads.source.table.estimatedRowBytes ?? 0) + (read.table.estimatedRowBytes ?? 0);
  const weightOf = ({ locator }: Located): number => Math.max(locator.weight, typicalWeight);

  const notices = items.length > 0 ? await refuseUnwritable(reader, read, options) : [];
  if (!options.allowMassDelete)
    await refuseMassDelete(reader, read.table, inReadBatches(items, weightOf), decide);
  const reach = (await reader.writer.reach?.(read.table)) ?? NO_REACH;
  return {
    plan,
    source: readers.source,
    reader,
    read,
    reach,
    notices,
    items,
    unfixable,
    weightOf,
    decide,
  };
}

/** Deletes come first, because they free keys and unique values. */
function sortItems(
  all: Item[],
  whyUnsafe: (item: Located) => string | undefined,
): { items: Located[]; unfixable: ItemResult[] } {
  const items: Located[] = [];
  const unfixable: ItemResult[] = [];
  for (const item of all) {
    const reason = whyUnfixable(item.type, !item.locator) ?? (isLocated(item) ? whyUnsafe(item) : undefined);
    if (reason) unfixable.push({ id: item.id, result: 'skipped', reason });
    else if (isLocated(item)) items.push(item);
  }
  return { items: items.sort((a, b) => TYPE_ORDER.indexOf(a.type) - TYPE_ORDER.indexOf(b.type)), unfixable };
}

function isLocated(item: Item): item is Located {
  return Boolean(item.locator);
}
