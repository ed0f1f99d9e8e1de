import { type PartitionOutcome, validatePartition } from '../../engine/workflow/validate-partition';
import { objectOf, openLevels, planOf, WITHOUT_FILE } from '../../operations/workflows/workflow';
import { fromJson, store } from '../../store/client';
import { setProbe } from './memory';
import { settleTable } from './settle';
import { storeFailedRows } from './table-run';
import { addWorkedTime, attempt, type Claim, type Job, whileHeld } from './ticket';

/** A partition looks for this many differences even when no more are kept, so that a passing one cannot fail it alone. */
const FEWEST_SOUGHT = 100;

/** Undefined when the job's ticket is no partition's; true when it has passed to the table. */
export async function workOnPartition(job: Job): Promise<boolean | undefined> {
  const { ticket } = job;
  const [partition] = await store().workflowPartition.updateManyAndReturn({
    where: { ticket, OR: [{ state: 'RUNNING' }, { table: { workflow: { paused: false } } }] },
    data: { state: 'RUNNING', attempt: { increment: 1 } },
    include: { table: { omit: { schemaChecks: true }, include: { workflow: { omit: WITHOUT_FILE } } } },
  });
  const plan = partition && planOf(partition.table);
  if (!partition || !plan) return undefined;
  const { table, tableId, index, range } = partition;
  const held = { tableId, index, ticket, attempt: partition.attempt };
  const object = objectOf(table);
  const claim: Claim = {
    workflow: table.workflow,
    time: { seconds: object.validation.maxRuntimeSeconds, usedMs: table.workedMs },
    isHeld: async (client) => (await client.workflowPartition.count({ where: held })) > 0,
  };

  const { metricsResult, rowsResult } = openLevels(object);
  const blank: PartitionOutcome = { metrics: metricsResult, rows: rowsResult, checks: [], probe: null };
  const found = { ...blank };
  const most = plan.spec.options.maxEmittedDifferences;
  const task = {
    object,
    plan,
    range: fromJson<object>(range),
    limit: Math.max(most - table.failedRows, FEWEST_SOUGHT),
  };
  const began = performance.now();
  const failure = await attempt(job, claim, (access, signal) =>
    validatePartition(access, task, found, signal),
  );
  const workedMs = performance.now() - began;
  // What was read from a table that has changed says nothing, for it or against it.
  const outcome = failure?.errorCode === 'TABLE_CHANGED' ? blank : found;

  return whileHeld(claim, async (transaction) => {
    await addWorkedTime(transaction, tableId, workedMs);
    const { compared, counts } = outcome;
    const stored = compared?.failed.length
      ? await storeFailedRows(transaction, table.workflow, tableId, plan, index, compared.failed)
      : undefined;
    await transaction.workflowPartition.updateMany({
      where: held,
      data: {
        ...failure,
        state: failure ? 'ERROR' : 'VALIDATED',
        ticket: null,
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
    if (stored?.full && object.validation.earlyStoppingForRowHashing)
      await transaction.workflowPartition.updateMany({
        where: { tableId, state: 'PENDING' },
        data: { state: 'SKIPPED', ticket: null },
      });
    return settleTable(transaction, tableId, ticket);
  });
}
