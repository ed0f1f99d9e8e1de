import { setTimeout } from 'node:timers/promises';
import { type Failure, isRowproofError } from '../core/errors';
import { countOf, followedBy } from '../core/wording';
import { raiseReconciled } from '../operations/events/run-events';
import {
  lockName,
  type Prisma,
  type Reconciliation,
  storable,
  store,
  type Transaction,
} from '../store/client';
import { log } from '../store/log';
import { failureOf, LEASE_SECONDS, ShuttingDown, Superseded, withHeartbeat } from './heartbeat';
import { reconcileTask } from './reconcile-task';
import { StoreJournal, type Task } from './store-journal';
import { undoTask } from './undo-task';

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

function taskOf(job: Reconciliation): Task {
  return job.undoesId === null ? reconcileTask(job) : undoTask(job, job.undoesId);
}

/** Images are stored just before their commit, so a last batch that is not marked as landed is in doubt. */
async function failed(
  client: Transaction,
  reconciliationId: string,
  { code, message }: Failure,
): Promise<Prisma.ReconciliationUpdateInput> {
  const last = await client.writeBatch.findFirst({
    where: { reconciliationId },
    select: { landed: true, ids: true },
    orderBy: { id: 'desc' },
  });
  const errorMessage =
    last?.landed === false
      ? followedBy(
          storable(message),
          `The last commit was not confirmed, so ${countOf(last.ids.length, 'row')} may have been written and not counted.`,
        )
      : storable(message);
  return { status: 'FAILED', errorCode: code, errorMessage };
}

/** Whatever became of the job, what it wrote is counted in the transaction that ends it. */
async function end(
  transaction: Transaction,
  job: Reconciliation,
  ending: Prisma.ReconciliationUpdateInput,
): Promise<void> {
  await taskOf(job).recount(transaction);
  await transaction.reconciliation.update({
    where: { id: job.id },
    data: { ...ending, leaseUntil: null, endedAt: new Date() },
    select: { id: true },
  });
  if (job.undoesId === null) await raiseReconciled(transaction, job.id);
  const { id, runId, undoesId, dryRun } = job;
  log.info(
    { id, runId, undoesId, dryRun, status: ending.status, errorCode: ending.errorCode },
    'A reconciliation ended',
  );
}

export async function runReconciliation(id: string, signal: AbortSignal): Promise<void> {
  const job = await take(id, signal);
  if (!job) return;
  const task = taskOf(job);
  const journal = new StoreJournal(job, task);
  try {
    const ending = await withHeartbeat(
      signal,
      () => journal.locked(() => Promise.resolve()),
      (stopped) => task.perform(journal, stopped).finally(() => journal.drain()),
    ).then(
      (result) => ({ status: 'COMPLETED', result: JSON.stringify(result) }),
      (error: unknown) => {
        if (
          error instanceof Superseded ||
          error instanceof ShuttingDown ||
          (signal.aborted && !isRowproofError(error))
        )
          throw error;
        return failed(store(), id, failureOf(error, id));
      },
    );
    await journal.locked((transaction) => end(transaction, job, ending));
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
      data: { status: 'FAILED' },
    });
    if (job) await end(transaction, job, await failed(transaction, id, failure));
  });
}
