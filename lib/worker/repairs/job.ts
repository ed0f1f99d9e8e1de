import type { ErrorCode, Failure } from '../../core/errors';
import { countOf, followedBy } from '../../core/wording';
import { sightNamesakes } from '../../operations/access/places';
import { isRefusal, recordRefusal } from '../../operations/audit/refusal';
import { raiseReconciled } from '../../operations/events/run-events';
import { emailOfStarter } from '../../operations/operation';
import { cancellation } from '../../operations/reconciliations/cancel';
import { frozenJobOf } from '../../operations/reconciliations/reconciliation';
import { writtenTarget } from '../../operations/reconciliations/undo';
import { type Reconciliation, storable, store, type Transaction } from '../../store/client';
import { log } from '../../store/log';
import { endDespiteFullDisk } from '../../store/room';
import { ACTIVE, type Claim, failureOf } from '../claim';
import { reconcileTask } from './reconcile-task';
import { recountRuns, StoreJournal, type Task } from './store-journal';
import { undoTask } from './undo-task';

type Ending = { status: string; result?: string; errorCode?: ErrorCode; errorMessage?: string };

/** Images are stored just before their commit, so a last batch that is not marked as landed is in doubt. */
async function failed(client: Transaction, reconciliationId: string, failure: Failure): Promise<Ending> {
  const [code, message] = [failure.code, storable(failure.message)];
  const last = await client.writeBatch.findFirst({
    where: { reconciliationId },
    select: { landed: true, ids: true },
    orderBy: { id: 'desc' },
  });
  const doubt = `The last commit was not confirmed, so ${countOf(last?.ids.length ?? 0, 'row')} may have been written and not counted.`;
  const errorMessage = last?.landed === false ? followedBy(message, doubt) : message;
  return { status: code === 'CANCELLED' ? code : 'FAILED', errorCode: code, errorMessage };
}

async function raiseEnded(transaction: Transaction, { id, undoesId }: Reconciliation): Promise<void> {
  if (undoesId === null) await raiseReconciled(transaction, id);
}

/** Whatever became of the job, what it wrote is counted in the transaction that ends it. */
async function end(
  transaction: Transaction,
  job: Reconciliation,
  ending: Ending,
  withEvent = true,
): Promise<void> {
  await recountRuns(transaction, job);
  await transaction.reconciliation.update({
    where: { id: job.id },
    data: { ...ending, endedAt: new Date() },
    select: { id: true },
  });
  if (withEvent) await raiseEnded(transaction, job);
  const { id, runId, undoesId, dryRun } = job;
  const { status, errorCode: code, errorMessage: message = '' } = ending;
  if (!dryRun && code && isRefusal({ code })) {
    const action = undoesId === null ? 'reconcileRun' : 'undoReconciliation';
    const attempt = { actor: emailOfStarter(job.startedBy), action, input: { id: undoesId ?? id } };
    await recordRefusal(transaction, attempt, { code, message });
  }
  log.info({ id, runId, undoesId, dryRun, status, errorCode: code }, 'A reconciliation ended');
}

async function perform(
  job: Reconciliation,
  task: Task,
  journal: StoreJournal,
  signal: AbortSignal,
): ReturnType<Task['perform']> {
  try {
    // Its writes outdate the verdicts of whatever reads the table, by any address.
    if (!job.dryRun) await sightNamesakes(frozenJobOf(job).ends.target.location);
    return await task
      .perform(journal, AbortSignal.any([signal, journal.stopped]))
      .finally(() => journal.drain());
  } catch (error) {
    // A cancel may have cut a commit short. If the target cannot say whether it landed, it stays in doubt.
    if (error === journal.stopped.reason) {
      const frozen = frozenJobOf(job);
      await writtenTarget(frozen)
        .then((target) => journal.recover(target, frozen.layout))
        .catch(() => undefined);
    }
    throw error;
  }
}

export async function runReconciliation(claim: Claim): Promise<void> {
  const id = claim.job.subjectId;
  const [job] = await claim.write((transaction) =>
    transaction.reconciliation.updateManyAndReturn({
      where: { id, status: ACTIVE },
      data: { status: 'RUNNING' },
    }),
  );
  if (!job) return;
  const task = job.undoesId === null ? reconcileTask(job) : undoTask(job, job.undoesId);
  const journal = new StoreJournal(job, task, claim);
  const ending = await perform(job, task, journal, claim.signal).then(
    (result) => ('seconds' in result ? result : { status: 'COMPLETED', result: JSON.stringify(result) }),
    (error: unknown) => failed(store(), id, failureOf(error, claim)),
  );
  if (!('seconds' in ending)) {
    return endDespiteFullDisk(
      (withEvent) => claim.end((transaction) => end(transaction, job, ending, withEvent)),
      (transaction) => raiseEnded(transaction, job),
      claim.signal,
    );
  }
  // Between two looks it holds neither the target table nor a worker.
  await claim.release(async (transaction) => {
    await recountRuns(transaction, job);
    const { cancelledBy } = await transaction.reconciliation.update({
      where: { id },
      data: { status: 'PENDING' },
      select: { cancelledBy: true },
    });
    if (!cancelledBy) return ending;
    await end(transaction, job, await failed(transaction, id, cancellation(cancelledBy)));
  });
}

export async function abandonReconciliation(
  transaction: Transaction,
  id: string,
  failure: Failure,
): Promise<void> {
  const job = await transaction.reconciliation.findUnique({ where: { id, status: ACTIVE } });
  if (job) await end(transaction, job, await failed(transaction, id, failure));
}
