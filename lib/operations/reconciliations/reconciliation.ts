import type { Role } from '../../core/access/roles';
import type { DifferenceSelection, ReconciliationView, RepairOptions } from '../../core/reconcile/request';
import type { Notice } from '../../core/run/notice';
import type { Layout } from '../../core/run/summary';
import { fromJson, type Prisma, type Reconciliation, store } from '../../store/client';
import { maskingFor } from '../runs/masking';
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

export async function toReconciliationView(row: Reconciliation, role: Role): Promise<ReconciliationView> {
  const frozen = fromJson<FrozenReconciliation>(row.frozen);
  const masking = await maskingFor(frozen, frozen.layout, role);
  const where = { reconciliationId: row.id };
  const groups = await store().reconciledRow.groupBy({ by: ['result'], where, _count: true });
  const count = (result: string): number => groups.find((group) => group.result === result)?._count ?? 0;
  const skipped = row.endedAt
    ? await store().reconciledRow.findMany({
        where: { ...where, result: 'skipped' },
        select: { differenceId: true, reason: true },
      })
    : [];
  const { notices, sql } =
    row.result === null ? { notices: [], sql: [] } : fromJson<ReconciliationResult>(row.result);
  return {
    reconciliationId: row.id,
    jobId: row.runId,
    status: row.status as ReconciliationView['status'],
    dryRun: frozen.options.dryRun,
    selectedCount: row.selected,
    insertedCount: count('insert'),
    updatedCount: count('update'),
    deletedCount: count('delete'),
    skippedCount: count('skipped'),
    resolvedCount: count('resolved'),
    skipped: skipped.map(({ differenceId, reason }) => ({
      differenceId,
      reason: masking.message(reason ?? ''),
    })),
    notices: masking.active
      ? notices.map((notice) => ({ ...notice, detail: notice.detail.replace(/\b\d+\b/g, '…') }))
      : notices,
    sql:
      masking.active && sql.length > 0
        ? ['-- The statements are withheld, because they may hold masked values.']
        : sql,
    errorCode: row.errorCode,
    errorMessage: row.errorMessage && masking.message(row.errorMessage),
    startedBy: row.startedBy,
    startedAt: row.startedAt.toISOString(),
    endedAt: row.endedAt?.toISOString() ?? null,
  };
}
