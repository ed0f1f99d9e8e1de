import { emptyTally, toleratedIn } from '../../core/compare/tally';
import { suiteStatus } from '../../core/run/suite';
import { sumOf } from '../../core/sum-of';
import {
  concludeTable,
  type Levels,
  type PartitionVerdict,
  progressOf,
  type TableVerdict,
  type TaskError,
} from '../../core/workflow/levels/judge-table';
import type { SessionPool } from '../../engine/session-pool';
import type { Attempt } from '../../engine/workflow/table-plan';
import { raiseWorkflowEvent } from '../../operations/workflows/events';
import {
  countsOf,
  frozenWorkflowOf,
  objectOf,
  partitionTally,
  planOf,
  WITHOUT_DETAIL,
  type WorkflowHead,
} from '../../operations/workflows/workflow';
import { storable, store, type Transaction, type WorkflowTable } from '../../store/client';
import { type Claim, failureOf } from '../claim';
import { writerSince } from '../runs/outdate';

/** A table that a worker is at. */
export type OpenTable = Omit<WorkflowTable, 'schemaChecks'> & { workflow: WorkflowHead };

/** A table's job, or that of one of its partitions. */
export interface TableJob {
  table: OpenTable;
  claim: Claim;
  pool: () => Promise<SessionPool>;
}

export function attemptOf({ table: { workflowId }, claim, pool }: TableJob): Attempt {
  return {
    pool,
    signal: claim.signal,
    failureOf(error) {
      const { code, message } = failureOf(error, claim);
      return { code, message: storable(message) };
    },
    async entriesLike(contains) {
      const rows = await store().workflowTable.findMany({
        where: { workflowId, name: { contains, mode: 'insensitive' } },
        select: { definition: true },
        orderBy: { position: 'asc' },
      });
      return rows.map(objectOf);
    },
  };
}

/** Brings a table's results up to date with its partitions. It runs after each of them, so it leaves out their bulky parts. */
export async function updateProgress(transaction: Transaction, id: string): Promise<number> {
  const table = await transaction.workflowTable.findUniqueOrThrow({
    where: { id },
    omit: WITHOUT_DETAIL,
    include: { partitions: { omit: { range: true, metrics: true, tally: true } } },
  });
  const data = progressOf(table as Levels, table.partitions as PartitionVerdict[]);
  await transaction.workflowTable.updateMany({ where: { id }, data });
  return data.total;
}

/** Rowproof's own write to a table during its validation leaves it with no pass, since some rows were read before it. */
async function overwritten(transaction: Transaction, table: OpenTable): Promise<TaskError | undefined> {
  const [plan, { ends }] = [planOf(table), frozenWorkflowOf(table.workflow)];
  const writer =
    plan && table.startedAt && (await writerSince(transaction, table.startedAt, ends, plan.sides));
  if (!writer) return undefined;
  const error = `${writer} reconciled rows of this table, or undid that, while it was being validated, so there is no verdict. Run it again.`;
  return { errorCode: 'TABLE_CHANGED', error: storable(error) };
}

/** Ends a table whose partitions are over, and the workflow with its last table. */
export async function endTable(transaction: Transaction, open: OpenTable): Promise<void> {
  const { id, workflowId } = open;
  const { partitions, ...table } = await transaction.workflowTable.findUniqueOrThrow({
    where: { id },
    omit: WITHOUT_DETAIL,
    include: { partitions: { omit: { range: true, metrics: true }, orderBy: { index: 'asc' } } },
  });
  const written = await overwritten(transaction, open);
  const tolerated = sumOf(partitions, (partition) => toleratedIn(partitionTally(partition) ?? emptyTally()));
  const endedAt = new Date();
  await transaction.workflowTable.updateMany({
    where: { id },
    data: {
      ...concludeTable({ ...table, ...written } as TableVerdict, partitions as PartitionVerdict[], tolerated),
      // A re-run then keeps none of its partitions.
      ...(written && { fingerprint: null }),
      state: 'DONE',
      endedAt,
    },
  });

  const where = { workflowId, state: { not: 'DONE' } };
  if (await transaction.workflowTable.findFirst({ where, select: { id: true } })) return;
  const status = suiteStatus((await countsOf(transaction, [workflowId]))(workflowId).counts);
  await transaction.workflow.updateMany({
    where: { id: workflowId },
    data: { status, paused: false, endedAt },
  });
  await raiseWorkflowEvent(transaction, workflowId);
}
