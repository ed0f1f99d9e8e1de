import { validatePartition } from '../../engine/workflow/validate-partition';
import { lockWorkflow, objectOf, planOf, rangeOf } from '../../operations/workflows/workflow';
import { store } from '../../store/client';
import { ACTIVE } from '../claim';
import { setProbe } from './baselines';
import { attemptOf, type TableJob, updateProgress } from './settle';
import { storeFailedRows } from './table-run';

export async function workOnPartition(job: TableJob): Promise<void> {
  const { table, claim } = job;
  const where = { tableId: table.id, index: claim.job.part };
  // Early stopping may have ended it.
  const [partition] = await store().workflowPartition.updateManyAndReturn({
    where: { ...where, state: ACTIVE },
    data: { state: 'RUNNING' },
    select: { range: true, table: { select: { failedRows: true } } },
  });
  const plan = planOf(table);
  if (!partition || !plan) return;
  const task = { object: objectOf(table), plan, range: rangeOf(partition), ...partition.table };

  await validatePartition(attemptOf(job), task, ({ failed, checks, counts, tally, probe, ...verdict }) =>
    claim.end(async (transaction) => {
      await lockWorkflow(transaction, table.workflowId);
      const stored = failed && (await storeFailedRows(transaction, table, task, where.index, failed));
      await transaction.workflowPartition.updateMany({
        where,
        data: {
          ...verdict,
          sourceRows: counts?.source,
          targetRows: counts?.target,
          metrics: JSON.stringify(checks),
          tally: tally && JSON.stringify(tally),
          capped: verdict.capped || stored?.dropped === true,
        },
      });
      if (plan.probes && table.fingerprint)
        await setProbe(transaction, table.fingerprint, partition.range, probe);
      if (stored?.stops) {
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
    }),
  );
}
