import type { DifferenceSelection, RepairOptions } from '../../core/reconcile/request';
import type { DifferenceType, Locator } from '../../core/run/difference';
import type { Notice } from '../../core/run/notice';
import type { Layout } from '../../core/run/summary';
import type { Item } from '../../engine/repair/journal';
import { fromJson, type Prisma, type Reconciliation, store } from '../../store/client';
import { found } from '../inputs';
import type { FrozenRun } from '../runs/run';

/** It copies its run's table pair, because it outlives the run. `role` is that of whoever reconciles. */
export interface FrozenReconciliation extends FrozenRun {
  layout: Layout;
  capped: boolean;
  options: RepairOptions;
  selection: DifferenceSelection;
}

export interface ReconciliationResult {
  notices: Notice[];
  sql: string[];
}

/** Long lists of ids are tested here, not in SQL, where they would be as many parameters. */
export async function selectDifferences<Select extends Prisma.DifferenceSelect & { id: true }>(
  runId: string,
  { reconcileAll, differenceIds, differenceTypes, exceptIds }: DifferenceSelection,
  select: Select,
): Promise<Prisma.DifferenceGetPayload<{ select: Select }>[]> {
  const where = { runId, ...(differenceTypes ? { type: { in: differenceTypes } } : {}) };
  const few =
    !reconcileAll && differenceIds && differenceIds.length <= 1000
      ? { id: { in: differenceIds.filter((id) => !id.includes('\0')) } }
      : {};
  const rows = await store().difference.findMany({
    where: { ...where, ...few },
    select,
    orderBy: [{ section: 'asc' }, { position: 'asc' }],
  });
  const named = new Set(reconcileAll ? exceptIds : differenceIds);
  return rows.filter((row) => named.has((row as { id: string }).id) !== reconcileAll);
}

export async function itemsOf(runId: string, selection: DifferenceSelection): Promise<Item[]> {
  const rows = await selectDifferences(runId, selection, { id: true, type: true, locator: true });
  return rows.map(({ id, type, locator }) => ({
    id,
    type: type as DifferenceType,
    locator: locator === null ? undefined : fromJson<Locator>(locator),
  }));
}

export async function findReconciliation(id: string): Promise<Reconciliation> {
  return found(
    await store().reconciliation.findUnique({ where: { id, undoesId: null } }),
    'reconciliation',
    id,
  );
}
