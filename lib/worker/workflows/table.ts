/** A workflow's table is a run whose planning is its survey and schema level, and whose slices are its partitions. */
import type { Failure } from '../../core/errors';
import { executeRun, helpRun, type Steps } from '../../engine/run/execute';
import { SessionPool } from '../../engine/session-pool';
import { reachOf } from '../../operations/runs/run';
import {
  frozenWorkflowOf,
  lockWorkflow,
  objectOf,
  WITHOUT_FILE,
  type WorkflowHead,
} from '../../operations/workflows/workflow';
import { storable, store, type Transaction } from '../../store/client';
import { dropJobs } from '../../store/jobs';
import { ACTIVE, type Claim, failureOf } from '../claim';
import { SliceJobs } from '../runs/slice-jobs';
import { workOnPartition } from './partition';
import { endTable, type OpenTable, type TableJob } from './settle';
import { survey } from './survey';
import { endTableRun, explainTable } from './table-run';

/** A changed policy, password or list of tables is noticed after no longer than this. */
const LONGEST_USE_MS = 15_000;

/** One table of a workflow after another uses the same sessions. */
export class WorkflowSessions {
  private last: { key: string; pool: SessionPool; madeAt: number } | undefined;

  async of(workflow: WorkflowHead): Promise<SessionPool> {
    // A re-run of the same workflow is meant to see what has changed since.
    const key = `${workflow.id} ${workflow.round}`;
    if (this.last?.key !== key || Date.now() - this.last.madeAt > LONGEST_USE_MS)
      this.last = {
        key,
        pool: new SessionPool(await reachOf(frozenWorkflowOf(workflow))),
        madeAt: Date.now(),
      };
    return this.last.pool;
  }

  async close(): Promise<void> {
    await this.last?.pool.close();
  }
}

async function openTable(client: Transaction, id: string): Promise<OpenTable | null> {
  return client.workflowTable.findUnique({
    where: { id, state: { not: 'DONE' } },
    omit: { schemaChecks: true },
    include: { workflow: { omit: WITHOUT_FILE } },
  });
}

function stepsOf(job: TableJob): Steps<true> {
  const { table } = job;
  const jobs = new SliceJobs('partition', job.claim);
  return {
    time: {
      seconds: objectOf(table).validation.maxRuntimeSeconds,
      usedMs: table.surveyed ? table.workedMs : 0,
    },
    async plan(signal) {
      if (!table.surveyed) await survey(job, jobs, signal);
      return [(stopped) => jobs.next(stopped, (claim) => workOnPartition({ ...job, claim }))];
    },
    isScanned: () => jobs.areDone(),
    conclude: () => Promise.resolve(true),
  };
}

/** Partitions that are still open get the failure. */
async function failPartitions(transaction: Transaction, table: OpenTable, failure: Failure): Promise<void> {
  const { id, surveyed, workflowId } = table;
  await dropJobs(transaction, { subjectId: id, kinds: ['partition'] });
  await lockWorkflow(transaction, workflowId);
  const error = { errorCode: failure.code, error: storable(failure.message) };
  if (!surveyed) await transaction.workflowTable.updateMany({ where: { id }, data: error });
  await transaction.workflowPartition.updateMany({
    where: { tableId: id, state: ACTIVE },
    data: { ...error, state: 'ERROR' },
  });
}

export async function leadTable(claim: Claim, sessions: WorkflowSessions): Promise<void> {
  const id = claim.job.subjectId;
  const table = await openTable(store(), id);
  if (!table) return;
  const job = { table, claim, pool: () => sessions.of(table.workflow) };
  const steps = stepsOf(job);
  const since = Date.now() - (steps.time.usedMs ?? 0);
  await claim.write(async (transaction) => {
    await transaction.workflow.updateMany({
      where: { id: table.workflowId, status: 'PENDING' },
      data: { status: 'RUNNING' },
    });
    await transaction.workflowTable.updateMany({ where: { id }, data: { state: 'RUNNING' } });
    if (!table.surveyed) return;
    const open = await transaction.workflowPartition.findMany({
      where: { tableId: id, state: ACTIVE },
      select: { index: true },
      orderBy: { index: 'asc' },
    });
    await new SliceJobs('partition', claim).add(transaction, open);
  });
  // Time in the queue or in a pause does not count.
  claim.onBeat = (transaction) =>
    transaction.workflowTable.updateMany({ where: { id }, data: { workedMs: Date.now() - since } });

  try {
    await executeRun(steps, claim.signal);
  } catch (error) {
    const failure = failureOf(error, claim);
    await claim.write((transaction) => failPartitions(transaction, table, failure));
  }
  const listed = await explainTable(job);
  await claim.end(async (transaction) => {
    await lockWorkflow(transaction, table.workflowId);
    await endTableRun(transaction, id, listed);
    await endTable(transaction, table);
  });
}

export async function helpWithTable(claim: Claim, sessions: WorkflowSessions): Promise<void> {
  const table = await openTable(store(), claim.job.subjectId);
  if (!table) return;
  await claim.release();
  await helpRun(stepsOf({ table, claim, pool: () => sessions.of(table.workflow) }), claim.signal);
}

export async function abandonTable(transaction: Transaction, id: string, failure: Failure): Promise<void> {
  const table = await openTable(transaction, id);
  if (!table) return;
  await failPartitions(transaction, table, failure);
  await endTableRun(transaction, id);
  await endTable(transaction, table);
}
