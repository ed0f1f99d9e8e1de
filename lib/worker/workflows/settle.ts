import { type Tally, toleratedIn } from '../../core/compare/tally';
import { toleratedWords } from '../../core/run/verdict';
import { countOf } from '../../core/wording';
import {
  endStatusOf,
  judgeLevel,
  judgeOverall,
  type PartitionVerdict,
} from '../../core/workflow/levels/judge-table';
import type { LevelResult, PartitionState } from '../../core/workflow/results';
import { raiseWorkflowEvent } from '../../operations/workflows/events';
import { countsOf, WITHOUT_DETAIL } from '../../operations/workflows/workflow';
import { fromJson, type Transaction, type WorkflowPartition, type WorkflowTable } from '../../store/client';
import type { TaskError } from './ticket';

type Partition = Pick<
  WorkflowPartition,
  'state' | 'metricsResult' | 'rowsResult' | 'errorCode' | 'error' | 'capped'
>;

export function verdictOfPartition(
  partition: Pick<Partition, 'state' | 'metricsResult' | 'rowsResult'>,
): PartitionVerdict {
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

function notesOf(
  partitions: readonly Partition[],
  { failedRows }: Pick<WorkflowTable, 'failedRows'>,
): string[] {
  const count = (state: PartitionState): number =>
    partitions.filter((partition) => partition.state === state).length;
  return [
    partitions.some(({ capped }) => capped) &&
      `More rows failed than the ${countOf(failedRows, 'row')} kept.`,
    count('SKIPPED') > 0 && `Early stopping left ${countOf(count('SKIPPED'), 'partition')} not validated.`,
    count('UNCHANGED') > 0 &&
      `Not validated, having passed before and not changed since: ${countOf(count('UNCHANGED'), 'partition')}.`,
  ].filter((note) => note !== false);
}

/**
 * Brings a table's results up to date with its partitions, and ends the table and the workflow when nothing
 * is left of them. A table whose run is still to be ended takes `ticket` instead, and true is returned.
 */
export async function settleTable(
  transaction: Transaction,
  id: string,
  ticket: string | null,
): Promise<boolean> {
  const { partitions, ...table } = await transaction.workflowTable.findUniqueOrThrow({
    where: { id },
    omit: WITHOUT_DETAIL,
    include: {
      partitions: {
        select: {
          state: true,
          metricsResult: true,
          rowsResult: true,
          errorCode: true,
          error: true,
          capped: true,
        },
        orderBy: { index: 'asc' },
      },
    },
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
  const open = partitions.some(({ state }) => state === 'PENDING' || state === 'RUNNING');
  const concludes = !open && table.runId !== null && ticket !== null;
  if (open || concludes) {
    await transaction.workflowTable.updateMany({
      where: { id },
      data: { ...progress, ticket: concludes ? ticket : null },
    });
    return concludes;
  }

  const error = errorOf(partitions);
  const levels = [table.schemaResult as LevelResult | null, progress.metricsResult, progress.rowsResult];
  const overall = judgeOverall(levels, verdicts, error !== undefined || table.error !== null);
  const endedAt = new Date();
  const tallies = await transaction.workflowPartition.findMany({
    where: { tableId: id },
    select: { tally: true },
  });
  const toleratedValues = tallies.reduce(
    (sum, { tally }) => sum + (tally === null ? 0 : toleratedIn(fromJson<Tally>(tally))),
    0,
  );
  await transaction.workflowTable.updateMany({
    where: { id },
    data: {
      ...progress,
      ...error,
      overall,
      toleratedValues,
      notes: [
        ...table.notes,
        ...notesOf(partitions, table),
        ...toleratedWords(toleratedValues).map(
          (words) => `${words}: equal only through a rule or a narrower target.`,
        ),
      ],
      state: 'DONE',
      ticket: null,
      endedAt,
    },
  });

  const { workflowId } = table;
  if (
    await transaction.workflowTable.findFirst({
      where: { workflowId, state: { not: 'DONE' } },
      select: { id: true },
    })
  )
    return false;
  const status = endStatusOf((await countsOf(transaction, [workflowId]))(workflowId).counts);
  await transaction.workflow.updateMany({
    where: { id: workflowId },
    data: { status, paused: false, endedAt },
  });
  await raiseWorkflowEvent(transaction, workflowId);
  return false;
}
