import { setTimeout } from 'node:timers/promises';
import { type Failure, isRowproofError } from '../core/errors';
import type { DifferenceSelection } from '../core/reconcile/request';
import type { DifferenceType, Locator } from '../core/run/difference';
import type { Item } from '../engine/repair/journal';
import { reconcile } from '../engine/repair/reconcile';
import {
  type FrozenReconciliation,
  type ReconciliationResult,
  selectDifferences,
} from '../operations/reconciliations/reconciliation';
import { jobOf } from '../operations/runs/run';
import { fromJson, lockName, type Prisma, type Reconciliation, storable, store } from '../store/client';
import { recount } from '../store/differences';
import { failureOf, LEASE_SECONDS, ShuttingDown, Superseded, withHeartbeat } from './heartbeat';
import { StoreJournal } from './store-journal';

const ACTIVE = { in: ['PENDING', 'RUNNING'] };

/** Takes the lease on the target table, waiting while another reconciliation holds it. */
async function take(id: string, signal: AbortSignal): Promise<Reconciliation | undefined> {
  for (;;) {
    const taken = await store().$transaction(async (transaction) => {
      const job = await transaction.reconciliation.findUnique({ where: { id, status: ACTIVE } });
      if (!job) return undefined;
      await lockName(transaction, job.targetKey);
      const [leased] = await transaction.$queryRaw<Reconciliation[]>`
        UPDATE "Reconciliation" SET status = 'RUNNING', attempt = attempt + 1, "leaseUntil" = now() + make_interval(secs => ${LEASE_SECONDS})
        WHERE id = ${id} AND status IN ('PENDING', 'RUNNING')
          AND NOT EXISTS (SELECT FROM "Reconciliation" WHERE "targetKey" = ${job.targetKey} AND "leaseUntil" > now())
        RETURNING *`;
      return leased ?? 'busy';
    });
    if (taken !== 'busy') return taken;
    await setTimeout(250, undefined, { signal });
  }
}

async function itemsOf({ runId }: Reconciliation, selection: DifferenceSelection): Promise<Item[]> {
  const rows = await selectDifferences(runId ?? '', selection, { id: true, type: true, locator: true });
  return rows.map(({ id, type, locator }) => ({
    id,
    type: type as DifferenceType,
    locator: locator === null ? undefined : fromJson<Locator>(locator),
  }));
}

/** After a crash it does what is not yet recorded; a write that landed unrecorded is then found to need nothing. */
async function perform(
  job: Reconciliation,
  frozen: FrozenReconciliation,
  journal: StoreJournal,
  signal: AbortSignal,
): Promise<ReconciliationResult> {
  const settled = await store().reconciledRow.findMany({
    where: { reconciliationId: job.id, result: { not: null } },
    select: { differenceId: true },
  });
  const done = new Set(settled.map(({ differenceId }) => differenceId));
  const rows = await itemsOf(job, frozen.selection);
  const sourceOnly = await itemsOf(job, { reconcileAll: true, differenceTypes: ['MISSING_IN_TARGET'] });
  const { layout, options, capped } = frozen;
  const items = rows.filter(({ id }) => !done.has(id));
  const result = await reconcile(
    { ...(await jobOf(frozen)), layout, options, items, sourceOnly, capped },
    journal,
    signal,
  );

  const known = new Set([...done, ...rows.map(({ id }) => id)]);
  const unknown = [...new Set(frozen.selection.differenceIds)].filter((id) => !known.has(id));
  await journal.settle(
    unknown.map((id) => ({
      id,
      result: 'skipped',
      reason: 'This run has no such difference. It may have been reconciled already.',
    })),
  );
  return result;
}

function failed({ code, message }: Failure): Prisma.ReconciliationUpdateInput {
  return { status: 'FAILED', errorCode: code, errorMessage: storable(message) };
}

export async function runReconciliation(id: string, signal: AbortSignal): Promise<void> {
  const job = await take(id, signal);
  if (!job) return;
  const frozen = fromJson<FrozenReconciliation>(job.frozen);
  const journal = new StoreJournal(job, frozen.options.dryRun);
  try {
    const ending = await withHeartbeat(
      signal,
      () => journal.locked(() => Promise.resolve()),
      (stopped) => perform(job, frozen, journal, stopped),
    ).then(
      (result) => ({ status: 'COMPLETED', result: JSON.stringify(result) }),
      (error: unknown) => {
        if (
          error instanceof Superseded ||
          error instanceof ShuttingDown ||
          (signal.aborted && !isRowproofError(error))
        )
          throw error;
        return failed(failureOf(error, id));
      },
    );
    await journal.locked(async (transaction) => {
      await journal.recount(transaction);
      await transaction.reconciliation.update({
        where: { id },
        data: { ...ending, leaseUntil: null, endedAt: new Date() },
        select: { id: true },
      });
    });
  } catch (error) {
    if (error instanceof Superseded) return;
    await store().reconciliation.updateMany({
      where: { id, attempt: job.attempt },
      data: { leaseUntil: null },
    });
    throw error;
  }
}

export function abandonReconciliation(id: string, failure: Failure): Promise<void> {
  return store().$transaction(async (transaction) => {
    const [job] = await transaction.reconciliation.updateManyAndReturn({
      where: { id, status: ACTIVE },
      data: { ...failed(failure), leaseUntil: null, endedAt: new Date() },
    });
    if (job?.runId) await recount(transaction, job.runId);
  });
}
