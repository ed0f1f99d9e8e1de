import { type PartitionOutcome, validatePartition } from '../../engine/workflow/validate-partition';
import { lockWorkflow, objectOf, openLevels, planOf, rangeOf } from '../../operations/workflows/workflow';
import { store } from '../../store/client';
import { ACTIVE, failureOf } from '../claim';
import { setProbe } from './baselines';
import { type TableJob, taskErrorOf, updateProgress } from './settle';
import { storeFailedRows } from './table-run';

/** A partition looks for this many differences even when no more are kept, so that a passing one cannot fail it alone. */
const FEWEST_SOUGHT = 100;

export async function workOnPartition({ table, claim, pool }: TableJob): Promise<void> {
  const where = { tableId: table.id, index: claim.job.part };
  // Early stopping may have ended it.
  const [partition] = await store().workflowPartition.updateManyAndReturn({
    where: { ...where, state: ACTIVE },
    data: { state: 'RUNNING' },
    select: { range: true, table: { select: { failedRows: true } } },
  });
  const plan = planOf(table);
  if (!partition || !plan) return;
  const { range } = partition;
  const object = objectOf(table);
  const { metricsResult, rowsResult } = openLevels(object);
  const blank: PartitionOutcome = { metrics: metricsResult, rows: rowsResult, checks: [], probe: null };
  const found = { ...blank };
  const room = (plan.spec.options.maxEmittedDifferences ?? Infinity) - partition.table.failedRows;
  const task = { object, plan, range: rangeOf(partition), limit: Math.max(room, FEWEST_SOUGHT) };
  const failure = await pool()
    .then((sessions) => validatePartition(sessions, task, found, claim.signal))
    .catch((error: unknown) => taskErrorOf(failureOf(error, claim)));
  // What was read from a table that has changed says nothing, for it or against it.
  const outcome = failure?.errorCode === 'TABLE_CHANGED' ? blank : found;

  await claim.end(async (transaction) => {
    await lockWorkflow(transaction, table.workflowId);
    const { compared, counts } = outcome;
    const stored = compared?.failed.length
      ? await storeFailedRows(transaction, table, plan, where.index, compared.failed)
      : undefined;
    await transaction.workflowPartition.updateMany({
      where,
      data: {
        ...failure,
        state: failure ? 'ERROR' : 'VALIDATED',
        metricsResult: outcome.metrics,
        rowsResult: outcome.rows,
        sourceRows: counts?.source,
        targetRows: counts?.target,
        metrics: JSON.stringify(outcome.checks),
        tally: compared && JSON.stringify(compared.tally),
        capped: compared?.capped === true || stored?.dropped === true,
      },
    });
    if (plan.probes && table.fingerprint)
      await setProbe(transaction, table.fingerprint, range, failure ? null : outcome.probe);
    if (stored?.full && object.validation.earlyStoppingForRowHashing) {
      await transaction.workflowPartition.updateMany({
        where: { tableId: table.id, state: 'PENDING' },
        data: { state: 'SKIPPED' },
      });
      await transaction.$executeRaw`
        DELETE FROM "QueuedJob" WHERE id IN (
          SELECT j.id FROM "QueuedJob" j JOIN "WorkflowPartition" p ON p."tableId" = j."subjectId" AND p.index = j.part
          WHERE j."subjectId" = ${table.id} AND kind = 'partition' AND p.state = 'SKIPPED' FOR UPDATE OF j SKIP LOCKED)`;
    }
    if (table.total > 1) await updateProgress(transaction, table.id);
  });
}
