import { isPass, openLevels, type PartitionVerdict } from '../../core/workflow/levels/judge-table';
import { type Survey, surveyTable } from '../../engine/workflow/survey-table';
import { lockWorkflow, objectOf } from '../../operations/workflows/workflow';
import { storable, type Transaction } from '../../store/client';
import { enqueued } from '../../store/jobs';
import type { SliceJobs } from '../runs/slice-jobs';
import { baselinesOf, replaceBaseline } from './baselines';
import { attemptOf, type OpenTable, type TableJob, updateProgress } from './settle';

/** Stores a table's partitions, and resolves to those that are to be validated. */
async function storePartitions(
  transaction: Transaction,
  table: OpenTable,
  { plan, fingerprint, partitions = [] }: Survey,
): Promise<{ index: number }[]> {
  const tableId = table.id;
  const earlier =
    table.total === 0
      ? []
      : await transaction.workflowPartition.findMany({
          where: { tableId },
          omit: { metrics: true },
          orderBy: { index: 'asc' },
        });
  const replaced = earlier.filter((partition) => {
    const { state, metricsResult, rowsResult } = partition as PartitionVerdict;
    const passed =
      state === 'UNCHANGED' || (state === 'VALIDATED' && isPass(metricsResult) && isPass(rowsResult));
    return partitions !== 'kept' || !passed;
  });
  if (replaced.length > 0)
    await transaction.workflowPartition.deleteMany({
      where: { tableId, index: { in: replaced.map(({ index }) => index) } },
    });
  if (partitions !== 'kept' && partitions.length > 0 && plan?.probes && fingerprint)
    await replaceBaseline(transaction, fingerprint, partitions);

  const made =
    partitions === 'kept'
      ? replaced.map(({ index, range }) => ({ index, range, state: 'PENDING' }))
      : partitions.map(({ range, probe, rows }, index) => ({
          index,
          range: JSON.stringify(range),
          state: probe === null ? 'PENDING' : 'UNCHANGED',
          sourceRows: rows?.source,
          targetRows: rows?.target,
        }));
  const { metricsResult, rowsResult } = openLevels(objectOf(table));
  await transaction.workflowPartition.createMany({
    data: made.map((partition) => ({ ...partition, tableId, metricsResult, rowsResult })),
  });
  return made.filter(({ state }) => state === 'PENDING');
}

/** Stores what the survey finds, in `table` too. */
export async function survey(job: TableJob, jobs: SliceJobs, signal: AbortSignal): Promise<void> {
  const { table, claim } = job;
  const startedAt = new Date();
  const found = await surveyTable({ ...attemptOf(job), signal }, objectOf(table), baselinesOf(table));
  const data = {
    ...found.results,
    startedAt,
    surveyed: true,
    plan: found.plan ? JSON.stringify(found.plan) : null,
    fingerprint: found.partitions ? found.fingerprint : null,
    notes: found.notes.map(storable),
  };
  const total = await claim.write(async (transaction) => {
    await lockWorkflow(transaction, table.workflowId);
    await jobs.add(transaction, await storePartitions(transaction, table, found));
    const schemaChecks = JSON.stringify(found.schemaChecks ?? []);
    await transaction.workflowTable.updateMany({ where: { id: table.id }, data: { ...data, schemaChecks } });
    return updateProgress(transaction, table.id);
  });
  Object.assign(table, data, { total });
  if (total > 1) enqueued.emit('job');
}
