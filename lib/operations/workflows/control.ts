import { RowproofError } from '../../core/errors';
import { isActive } from '../../core/run/summary';
import { type WorkflowResult, workflowResultSchema } from '../../core/workflow/results';
import type { Transaction } from '../../store/client';
import { labelledQueue, type QueueName } from '../../store/queue';
import { byId } from '../inputs';
import { type Caller, defineOperation, type Operation } from '../operation';
import { raiseWorkflowEvent } from './events';
import { getWorkflow } from './read';
import { enqueueWaiting } from './tickets';
import { findWorkflow, frozenWorkflowOf, lockWorkflow, type WorkflowHead } from './workflow';

interface Controlled {
  /** Its status is as of the lock. */
  workflow: WorkflowHead;
  queueName: QueueName;
  caller: Caller;
}

function defineControl(
  { done, ...definition }: { name: string; summary: string; done: string },
  change: (transaction: Transaction, controlled: Controlled) => Promise<void>,
): Operation<typeof byId, WorkflowResult> {
  return defineOperation({
    ...definition,
    permission: 'run',
    input: byId,
    output: workflowResultSchema,
    async run({ id }, { caller, write }) {
      const workflow = await findWorkflow(id);
      const queueName = await labelledQueue('workflows', workflow.affinity);
      await write(id, `${done} the workflow "${workflow.name}"`, async (transaction) => {
        const locked = await lockWorkflow(transaction, id);
        if (locked) await change(transaction, { workflow: { ...workflow, ...locked }, queueName, caller });
      });
      return getWorkflow(caller, { id });
    },
  });
}

async function setPaused(
  transaction: Transaction,
  { id, status }: WorkflowHead,
  paused: boolean,
): Promise<void> {
  if (!isActive(status))
    throw new RowproofError(
      'CONFLICT',
      `The workflow has ended, so it cannot be ${paused ? 'paused' : 'resumed'}.`,
    );
  await transaction.workflow.updateMany({ where: { id }, data: { paused } });
}

export const pauseWorkflow = defineControl(
  {
    name: 'pauseWorkflow',
    summary: 'Start no more partitions of a workflow run. Those under way finish',
    done: 'Paused',
  },
  (transaction, { workflow }) => setPaused(transaction, workflow, true),
);

export const resumeWorkflow = defineControl(
  { name: 'resumeWorkflow', summary: 'Go on with a paused workflow run', done: 'Resumed' },
  async (transaction, { workflow, queueName }) => {
    await setPaused(transaction, workflow, false);
    if (workflow.paused) await enqueueWaiting(transaction, queueName, workflow.id);
  },
);

export const cancelWorkflow = defineControl(
  {
    name: 'cancelWorkflow',
    summary: 'Cancel a workflow run. One that has already ended is left as it is',
    done: 'Cancelled',
  },
  // Each worker finds its ticket gone at its next heartbeat, and stops its queries; it can write nothing more.
  async (transaction, { workflow: { id, status } }) => {
    if (!isActive(status)) return;
    const endedAt = new Date();
    await transaction.workflow.updateMany({
      where: { id },
      data: { status: 'CANCELLED', paused: false, endedAt },
    });
    await transaction.workflowPartition.updateMany({
      where: { table: { workflowId: id }, state: { in: ['PENDING', 'RUNNING'] } },
      data: { state: 'SKIPPED', ticket: null },
    });
    const open = { workflowId: id, state: { not: 'DONE' } };
    const withRuns = await transaction.workflowTable.findMany({
      where: { ...open, runId: { not: null } },
      select: { runId: true },
    });
    await transaction.run.deleteMany({ where: { id: { in: withRuns.flatMap(({ runId }) => runId ?? []) } } });
    await transaction.workflowTable.updateMany({
      where: open,
      data: {
        state: 'DONE',
        ticket: null,
        runId: null,
        overall: 'FAILURE',
        errorCode: 'CANCELLED',
        error: 'The workflow was cancelled before this table had a verdict.',
        endedAt,
      },
    });
  },
);

export const rerunWorkflow = defineControl(
  {
    name: 'rerunWorkflow',
    summary: 'Validate again the partitions of a workflow run that did not pass',
    done: 'Re-ran',
  },
  async (transaction, { workflow, queueName, caller }) => {
    const { id } = workflow;
    if (isActive(workflow.status))
      throw new RowproofError('CONFLICT', 'The workflow is still running. Re-run it when it has ended.');
    const failed = { workflowId: id, overall: 'FAILURE' };
    await transaction.workflowRow.deleteMany({ where: { table: failed } });
    const { count } = await transaction.workflowTable.updateMany({
      where: failed,
      data: {
        state: 'PENDING',
        surveyed: false,
        overall: 'NOT_VALIDATED',
        failedRows: 0,
        errorCode: null,
        error: null,
        runId: null,
        endedAt: null,
      },
    });
    if (count === 0)
      throw new RowproofError('CONFLICT', 'No table of this workflow failed, so there is nothing to re-run.');
    await transaction.$executeRaw`
      UPDATE "WorkflowTable" SET
        "schemaResult" = CASE WHEN "schemaResult" IS NOT NULL THEN 'NOT_VALIDATED' END,
        "metricsResult" = CASE WHEN "metricsResult" IS NOT NULL THEN 'NOT_VALIDATED' END,
        "rowsResult" = CASE WHEN "rowsResult" IS NOT NULL THEN 'NOT_VALIDATED' END
      WHERE "workflowId" = ${id} AND state = 'PENDING'`;
    const frozen = JSON.stringify({ ...frozenWorkflowOf(workflow), role: caller.role });
    await transaction.workflow.updateMany({
      where: { id },
      data: { status: 'PENDING', round: { increment: 1 }, frozen, endedAt: null },
    });
    await enqueueWaiting(transaction, queueName, id);
    await raiseWorkflowEvent(transaction, id);
  },
);
