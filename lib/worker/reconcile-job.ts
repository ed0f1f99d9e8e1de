import { setTimeout } from 'node:timers/promises';
import { type Failure, isErrorCode, isRowproofError } from '../core/errors';
import { countOf, followedBy } from '../core/wording';
import { isRefusal, recordRefusal } from '../operations/audit/refusal';
import { raiseReconciled } from '../operations/events/run-events';
import { emailOfStarter } from '../operations/operation';
import { cancellation } from '../operations/reconciliations/cancel';
import type { FrozenReconciliation } from '../operations/reconciliations/reconciliation';
import { writtenTarget } from '../operations/reconciliations/undo';
import {
  fromJson,
  lockName,
  type Prisma,
  type Reconciliation,
  storable,
  store,
  type Transaction,
} from '../store/client';
import { log } from '../store/log';
import { enqueue } from '../store/queue';
import { endDespiteFullDisk } from '../store/room';
import { failureOf, LEASE_SECONDS, ShuttingDown, Superseded, withHeartbeat } from './heartbeat';
import { reconcileTask } from './reconcile-task';
import { type Postponed, StoreJournal, type Task } from './store-journal';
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
  return { status: code === 'CANCELLED' ? code : 'FAILED', errorCode: code, errorMessage };
}

async function raiseEnded(transaction: Transaction, { id, undoesId }: Reconciliation): Promise<void> {
  if (undoesId === null) await raiseReconciled(transaction, id);
}

/** Whatever became of the job, what it wrote is counted in the transaction that ends it. */
async function end(
  transaction: Transaction,
  job: Reconciliation,
  ending: Prisma.ReconciliationUpdateInput,
  withEvent = true,
): Promise<void> {
  await taskOf(job).recount(transaction);
  await transaction.reconciliation.update({
    where: { id: job.id },
    data: { ...ending, leaseUntil: null, endedAt: new Date() },
    select: { id: true },
  });
  if (withEvent) await raiseEnded(transaction, job);
  const { id, runId, undoesId, dryRun } = job;
  const { errorCode: code, errorMessage: message } = ending as Partial<Reconciliation>;
  if (!dryRun && code && isErrorCode(code) && isRefusal({ code })) {
    const action = undoesId === null ? 'reconcileRun' : 'undoReconciliation';
    const attempt = { actor: emailOfStarter(job.startedBy), action, input: { id: undoesId ?? id } };
    await recordRefusal(transaction, attempt, { code, message: message ?? '' });
  }
  log.info(
    { id, runId, undoesId, dryRun, status: ending.status, errorCode: ending.errorCode },
    'A reconciliation ended',
  );
}

/** Meanwhile it holds neither the target table nor a worker. */
async function postpone(
  transaction: Transaction,
  job: Reconciliation,
  { seconds }: Postponed,
): Promise<void> {
  const { id, targetKey } = job;
  await taskOf(job).recount(transaction);
  await transaction.reconciliation.updateMany({
    where: { id },
    data: { status: 'PENDING', leaseUntil: null },
  });
  await enqueue(transaction, 'reconciliations', { id }, targetKey, { startAfter: seconds });
}

async function perform(
  job: Reconciliation,
  task: Task,
  journal: StoreJournal,
  signal: AbortSignal,
): ReturnType<Task['perform']> {
  try {
    return await task
      .perform(journal, AbortSignal.any([signal, journal.stopped]))
      .finally(() => journal.drain());
  } catch (error) {
    // A cancel may have cut a commit short. If the target cannot say whether it landed, it stays in doubt.
    if (error === journal.stopped.reason) {
      const frozen = fromJson<FrozenReconciliation>(job.frozen);
      await writtenTarget(frozen)
        .then((target) => journal.recover(target, frozen.layout))
        .catch(() => undefined);
    }
    throw error;
  }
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
      (stopped) => perform(job, task, journal, stopped),
    ).then(
      (result) => ('seconds' in result ? result : { status: 'COMPLETED', result: JSON.stringify(result) }),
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
    const close = (withEvent: boolean): Promise<void> =>
      journal.locked(async (transaction) => {
        if (!('seconds' in ending)) return end(transaction, job, ending, withEvent);
        if (!journal.cancelledBy) return postpone(transaction, job, ending);
        return end(transaction, job, await failed(transaction, id, cancellation(journal.cancelledBy)));
      });
    if ('seconds' in ending) await close(true);
    else await endDespiteFullDisk(close, (transaction) => raiseEnded(transaction, job), signal);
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
