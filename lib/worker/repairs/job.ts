import { at } from '../../core/at';
import type { ErrorCode, Failure } from '../../core/errors';
import { countOf, followedBy } from '../../core/wording';
import { repairTables } from '../../engine/repair/reconcile';
import { undoTables } from '../../engine/repair/undo';
import { isRefusal, recordRefusal } from '../../operations/audit/refusal';
import { raiseReconciled } from '../../operations/events/run-events';
import { emailOfStarter } from '../../operations/operation';
import { cancellation } from '../../operations/reconciliations/cancel';
import { type Reconciliation, storable, store, type Transaction } from '../../store/client';
import { log } from '../../store/log';
import { endDespiteFullDisk } from '../../store/room';
import { ACTIVE, type Claim, failureOf, type Later } from '../claim';
import { perform } from './perform';
import { reconcileTask } from './reconcile-task';
import { recountRuns } from './store-journal';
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
  const { id, groupId, suiteId, runId, undoesId, dryRun } = job;
  const { status, errorCode: code, errorMessage: message = '' } = ending;
  const isLast = async (): Promise<boolean> =>
    (await transaction.reconciliation.count({ where: { groupId, endedAt: null } })) === 0;
  if (!dryRun && code && isRefusal({ code }) && (await isLast())) {
    const action = undoesId ? 'undoReconciliation' : suiteId ? 'reconcileSuite' : 'reconcileRun';
    const attempt = { actor: emailOfStarter(job.startedBy), action, input: { id: undoesId ?? id } };
    await recordRefusal(transaction, attempt, { code, message });
  }
  log.info({ id, runId, undoesId, dryRun, status, errorCode: code }, 'A reconciliation ended');
}

/** Between two looks it holds neither the target's tables nor a worker. */
async function pause(claim: Claim, later: Later): Promise<void> {
  const groupId = claim.job.subjectId;
  await claim.release(async (transaction) => {
    const rows = await transaction.reconciliation.updateManyAndReturn({
      where: { groupId, status: ACTIVE },
      data: { status: 'PENDING' },
    });
    const cancelledBy = rows[0]?.cancelledBy;
    if (!cancelledBy) return later;
    await abandonReconciliation(transaction, groupId, cancellation(cancelledBy));
  });
}

export async function runReconciliation(claim: Claim): Promise<void> {
  const rows = await claim.write((transaction) =>
    transaction.reconciliation.updateManyAndReturn({
      where: { groupId: claim.job.subjectId, status: ACTIVE },
      data: { status: 'RUNNING' },
    }),
  );
  if (rows.length === 0) return;
  const outcome = await (
    at(rows, 0).undoesId === null
      ? perform(rows, reconcileTask, repairTables, claim)
      : perform(rows, undoTask, undoTables, claim)
  ).catch((error: unknown) => failureOf(error, claim));
  if ('seconds' in outcome) {
    for (const row of rows) await claim.write((transaction) => recountRuns(transaction, row));
    return pause(claim, outcome);
  }
  // Each table ends in a transaction of its own, since there may be thousands. The last ends the job.
  for (const row of rows) {
    const ending =
      outcome instanceof Map
        ? { status: 'COMPLETED', result: JSON.stringify(outcome.get(row.id)) }
        : await failed(store(), row.id, outcome);
    await endDespiteFullDisk(
      (withEvent) =>
        claim[row === rows.at(-1) ? 'end' : 'write']((transaction) =>
          end(transaction, row, ending, withEvent),
        ),
      (transaction) => raiseEnded(transaction, row),
      claim.signal,
    );
  }
}

export async function abandonReconciliation(
  transaction: Transaction,
  groupId: string,
  failure: Failure,
): Promise<void> {
  for (const row of await transaction.reconciliation.findMany({ where: { groupId, status: ACTIVE } }))
    await end(transaction, row, await failed(transaction, row.id, failure));
}
