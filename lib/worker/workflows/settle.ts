import { emptyTally, toleratedIn } from '../../core/compare/tally';
import type { Failure } from '../../core/errors';
import { suiteStatus } from '../../core/run/suite';
import { toleratedWords } from '../../core/run/verdict';
import { sumOf } from '../../core/sum-of';
import { countOf } from '../../core/wording';
import { judgeLevel, judgeOverall, type PartitionVerdict } from '../../core/workflow/levels/judge-table';
import type { LevelResult, PartitionState } from '../../core/workflow/results';
import type { SessionPool } from '../../engine/session-pool';
import { raiseWorkflowEvent } from '../../operations/workflows/events';
import {
  countsOf,
  frozenWorkflowOf,
  partitionTally,
  planOf,
  WITHOUT_DETAIL,
  type WorkflowHead,
} from '../../operations/workflows/workflow';
import { storable, type Transaction, type WorkflowPartition, type WorkflowTable } from '../../store/client';
import type { Claim } from '../claim';
import { writerSince } from '../runs/outdate';

/** A table that a worker is at. */
export type OpenTable = Omit<WorkflowTable, 'schemaChecks'> & { workflow: WorkflowHead };

/** A table's job, or that of one of its partitions. */
export interface TableJob {
  table: OpenTable;
  claim: Claim;
  pool: () => Promise<SessionPool>;
}

export type TaskError = { errorCode: string; error: string };

/** A table's progress is read after each of its partitions, so it leaves out their bulky parts. */
const BULKY = { range: true, metrics: true, tally: true } as const;
type Partition = Omit<WorkflowPartition, keyof typeof BULKY>;
type Progress = Omit<WorkflowTable, keyof typeof WITHOUT_DETAIL> & { partitions: Partition[] };

export function taskErrorOf({ code, message }: Failure): TaskError {
  return { errorCode: code, error: storable(message) };
}

export function verdictOfPartition(partition: Partition): PartitionVerdict {
  return {
    state: partition.state as PartitionState,
    metrics: partition.metricsResult as LevelResult | null,
    rows: partition.rowsResult as LevelResult | null,
  };
}

function errorOf(partitions: readonly Partition[]): TaskError | undefined {
  const errored = partitions.filter(({ error }) => error !== null);
  const [first] = errored;
  if (!first?.error || !first.errorCode) return undefined;
  const share =
    partitions.length > 1
      ? `${errored.length} of ${countOf(partitions.length, 'partition')} ended in an error. `
      : '';
  return { errorCode: first.errorCode, error: share + first.error };
}

function notesOf({ partitions, failedRows }: Progress, tolerated: number): string[] {
  const count = (state: PartitionState): number =>
    partitions.filter((partition) => partition.state === state).length;
  return [
    partitions.some(({ capped }) => capped) &&
      `More rows failed than the ${countOf(failedRows, 'row')} kept.`,
    count('SKIPPED') > 0 && `Early stopping left ${countOf(count('SKIPPED'), 'partition')} not validated.`,
    count('UNCHANGED') > 0 &&
      `Not validated, having passed before and not changed since: ${countOf(count('UNCHANGED'), 'partition')}.`,
    ...toleratedWords(tolerated).map((words) => `${words}: equal only through a rule or a narrower target.`),
  ].filter((note) => note !== false);
}

/** Brings a table's results up to date with its partitions. */
export async function updateProgress(transaction: Transaction, id: string): Promise<Progress> {
  const { partitions, ...table } = await transaction.workflowTable.findUniqueOrThrow({
    where: { id },
    omit: WITHOUT_DETAIL,
    include: { partitions: { omit: BULKY, orderBy: { index: 'asc' } } },
  });
  const verdicts = partitions.map(verdictOfPartition);
  const level = (name: 'metrics' | 'rows'): LevelResult | null => {
    const own = table[`${name}Result`] as LevelResult | null;
    return own === null || partitions.length === 0 ? own : judgeLevel(name, verdicts);
  };
  const progress = {
    metricsResult: level('metrics'),
    rowsResult: level('rows'),
    total: partitions.length,
    validated: partitions.filter(({ state }) => state === 'VALIDATED').length,
  };
  await transaction.workflowTable.updateMany({ where: { id }, data: progress });
  return { ...table, ...progress, partitions };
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
  const { id } = open;
  const table = await updateProgress(transaction, id);
  const { partitions, workflowId } = table;
  const written = await overwritten(transaction, open);
  const error = errorOf(partitions) ?? written;
  const levels = [table.schemaResult, table.metricsResult, table.rowsResult] as (LevelResult | null)[];
  const errored = error !== undefined || table.error !== null;
  const endedAt = new Date();
  const tallies = await transaction.workflowPartition.findMany({
    where: { tableId: id },
    select: { tally: true },
  });
  const toleratedValues = sumOf(tallies, (partition) =>
    toleratedIn(partitionTally(partition) ?? emptyTally()),
  );
  await transaction.workflowTable.updateMany({
    where: { id },
    data: {
      ...error,
      // A re-run then keeps none of its partitions.
      ...(written && { fingerprint: null }),
      overall: judgeOverall(levels, partitions.map(verdictOfPartition), errored),
      toleratedValues,
      notes: [...table.notes, ...notesOf(table, toleratedValues)],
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
