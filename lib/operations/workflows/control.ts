import { RowproofError } from '../../core/errors';
import { isActive } from '../../core/run/summary';
import { type WorkflowResult, workflowResultSchema } from '../../core/workflow/results';
import type { Transaction } from '../../store/client';
import { dropJobs, pauseJobs } from '../../store/jobs';
import { byId } from '../inputs';
import { type Caller, defineOperation, type Operation } from '../operation';
import { raiseWorkflowEvent } from './events';
import { getWorkflow } from './read';
import { enqueueTables, findWorkflow, frozenWorkflowOf, lockWorkflow, type WorkflowHead } from './workflow';

interface Control {
  name: string;
  summary: string;
  done: string;
  /** What becomes of the workflow's jobs. */
  jobs?: (transaction: Transaction, whose: { ownerId: string }) => Promise<void>;
}

/** `change` gets the workflow with its status as of the lock. */
function defineControl(
  { done, jobs, ...definition }: Control,
  change: (transaction: Transaction, workflow: WorkflowHead, caller: Caller) => Promise<void>,
): Operation<typeof byId, WorkflowResult> {
  return defineOperation({
    ...definition,
    permission: 'run',
    input: byId,
    output: workflowResultSchema,
    async run({ id }, { caller, write }) {
      const workflow = await findWorkflow(id);
      await write(id, `${done} the workflow "${workflow.name}"`, async (transaction) => {
        await jobs?.(transaction, { ownerId: id });
        const locked = await lockWorkflow(transaction, id);
        if (locked) await change(transaction, { ...workflow, ...locked }, caller);
      });
      return getWorkflow(caller, { id });
    },
  });
}

function definePausing(paused: boolean, control: Control): ReturnType<typeof defineControl> {
  const jobs: Control['jobs'] = (transaction, whose) => pauseJobs(transaction, whose, paused);
  const refusal = `The workflow has ended, so it cannot be ${control.done.toLowerCase()}.`;
  return defineControl({ ...control, jobs }, async (transaction, { id, status }) => {
    if (!isActive(status)) throw new RowproofError('CONFLICT', refusal);
    await transaction.workflow.updateMany({ where: { id }, data: { paused } });
  });
}

export const pauseWorkflow = definePausing(true, {
  name: 'pauseWorkflow',
  summary: 'Start no more partitions of a workflow run. Those under way finish',
  done: 'Paused',
});

export const resumeWorkflow = definePausing(false, {
  name: 'resumeWorkflow',
  summary: 'Go on with a paused workflow run',
  done: 'Resumed',
});

export const cancelWorkflow = defineControl(
  {
    name: 'cancelWorkflow',
    summary: 'Cancel a workflow run. One that has already ended is left as it is',
    done: 'Cancelled',
    jobs: dropJobs,
  },
  async (transaction, { id, status }) => {
    if (!isActive(status)) return;
    const endedAt = new Date();
    await transaction.workflow.updateMany({
      where: { id },
      data: { status: 'CANCELLED', paused: false, endedAt },
    });
    await transaction.workflowPartition.updateMany({
      where: { table: { workflowId: id }, state: { in: ['PENDING', 'RUNNING'] } },
      data: { state: 'SKIPPED' },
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
  async (transaction, workflow, caller) => {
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
    const tables = await transaction.workflowTable.findMany({
      where: { workflowId: id, state: 'PENDING' },
      select: { id: true },
      orderBy: { position: 'asc' },
    });
    await enqueueTables(transaction, workflow, tables);
    await raiseWorkflowEvent(transaction, id);
  },
);
