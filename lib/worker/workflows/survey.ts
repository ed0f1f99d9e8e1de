import { isPass, NO_TARGET, worstOf } from '../../core/workflow/levels/judge-table';
import type { WorkflowObject } from '../../core/workflow/workflow';
import { NoTarget } from '../../engine/workflow/locate';
import { type Survey, surveyTable } from '../../engine/workflow/survey-table';
import { lockWorkflow, objectOf, openLevels } from '../../operations/workflows/workflow';
import { storable, type Transaction } from '../../store/client';
import { enqueued } from '../../store/jobs';
import { failureOf } from '../claim';
import type { SliceJobs } from '../runs/slice-jobs';
import { baselinesOf, replaceBaseline } from './baselines';
import { type OpenTable, type TableJob, taskErrorOf, updateProgress, verdictOfPartition } from './settle';

function resultsOf(object: WorkflowObject, survey: Survey, absent: boolean): ReturnType<typeof openLevels> {
  const open = openLevels(object);
  const unread = absent || survey.emptyTarget;
  const schema = survey.schemaChecks
    ? worstOf(survey.schemaChecks.map(({ result }) => result))
    : open.schemaResult;
  return {
    schemaResult: schema && (absent ? 'FAILURE' : schema),
    metricsResult: open.metricsResult && (unread ? 'FAILURE' : open.metricsResult),
    rowsResult: open.rowsResult && (unread ? 'FAILURE' : open.rowsResult),
  };
}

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
    const { state, metrics, rows } = verdictOfPartition(partition);
    const passed = state === 'UNCHANGED' || (state === 'VALIDATED' && isPass(metrics) && isPass(rows));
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

/** Stores what the survey finds, in `table` too. An error of the databases is part of that. */
export async function survey(
  { table, claim, pool }: TableJob,
  jobs: SliceJobs,
  signal: AbortSignal,
): Promise<void> {
  const object = objectOf(table);
  const startedAt = new Date();
  const found: Survey = { notes: [] };
  const failure = await pool()
    .then((sessions) =>
      sessions.use(signal, (access) => surveyTable(access, object, baselinesOf(table), found)),
    )
    .catch((error: unknown) => {
      const own = taskErrorOf(failureOf(error, claim));
      return error instanceof NoTarget ? { ...own, errorCode: NO_TARGET } : own;
    });
  if (failure) delete found.partitions;
  if (failure?.errorCode === 'TABLE_CHANGED') delete found.schemaChecks;

  const data = {
    ...resultsOf(object, found, failure?.errorCode === NO_TARGET),
    ...failure,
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
    return (await updateProgress(transaction, table.id)).total;
  });
  Object.assign(table, data, { total });
  if (total > 1) enqueued.emit('job');
}
