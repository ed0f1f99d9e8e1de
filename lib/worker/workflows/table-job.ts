import { isPass, NO_TARGET, worstOf } from '../../core/workflow/levels/judge-table';
import type { WorkflowObject } from '../../core/workflow/workflow';
import { type Survey, surveyTable } from '../../engine/workflow/survey-table';
import { enqueueTickets, newTickets } from '../../operations/workflows/tickets';
import { objectOf, openLevels, WITHOUT_FILE } from '../../operations/workflows/workflow';
import { storable, store, type Transaction, type WorkflowTable } from '../../store/client';
import { enqueued, labelledQueue } from '../../store/queue';
import { memoryOf, replaceBaseline } from './memory';
import { settleTable, verdictOfPartition } from './settle';
import { concludeRun } from './table-run';
import { attempt, type Claim, type Job, type TaskError, whileHeld } from './ticket';

function resultsOf(
  object: WorkflowObject,
  survey: Survey,
  failure: TaskError | undefined,
): ReturnType<typeof openLevels> {
  const open = openLevels(object);
  const absent = failure?.errorCode === NO_TARGET;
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

/** Stores a table's partitions, and resolves to the tickets of those that are to be validated. The first is `ticket`. */
async function storePartitions(
  transaction: Transaction,
  table: WorkflowTable,
  { plan, fingerprint, partitions = [] }: Survey,
  ticket: string,
): Promise<string[]> {
  const tableId = table.id;
  const earlier =
    table.fingerprint === null
      ? []
      : await transaction.workflowPartition.findMany({ where: { tableId }, omit: { metrics: true } });
  const replaced = earlier.filter((partition) => {
    const { state, metrics, rows } = verdictOfPartition(partition);
    return (
      partitions !== 'kept' ||
      !(state === 'UNCHANGED' || (state === 'VALIDATED' && isPass(metrics) && isPass(rows)))
    );
  });
  if (replaced.length > 0)
    await transaction.workflowPartition.deleteMany({
      where: { tableId, index: { in: replaced.map(({ index }) => index) } },
    });
  if (partitions !== 'kept' && partitions.length > 0 && plan?.probes && fingerprint)
    await replaceBaseline(transaction, fingerprint, partitions);

  const made =
    partitions === 'kept'
      ? replaced
          .map(({ index, range }) => ({ index, range, state: 'PENDING' }))
          .sort((a, b) => a.index - b.index)
      : partitions.map(({ range, probe, rows }, index) => ({
          index,
          range: JSON.stringify(range),
          state: probe === null ? 'PENDING' : 'UNCHANGED',
          sourceRows: rows?.source,
          targetRows: rows?.target,
        }));
  const waiting = made.filter(({ state }) => state === 'PENDING').length;
  const tickets = waiting === 0 ? [] : [ticket, ...newTickets(waiting - 1)];
  const { metricsResult, rowsResult } = openLevels(objectOf(table));
  let next = 0;
  await transaction.workflowPartition.createMany({
    data: made.map((partition) => ({
      ...partition,
      tableId,
      metricsResult,
      rowsResult,
      ticket: partition.state === 'PENDING' ? tickets[next++] : null,
    })),
  });
  return tickets;
}

async function survey(job: Job, claim: Claim, table: WorkflowTable): Promise<boolean> {
  const { workflow } = claim;
  const object = objectOf(table);
  const startedAt = new Date();
  const found: Survey = { notes: [] };
  const failure = await attempt(job, claim, (access) =>
    surveyTable(access, object, memoryOf(workflow, table), found),
  );
  if (failure) delete found.partitions;
  if (failure?.errorCode === 'TABLE_CHANGED') delete found.schemaChecks;
  const queueName = await labelledQueue('workflows', workflow.affinity);

  const tickets = await whileHeld(claim, async (transaction) => {
    const made = await storePartitions(transaction, table, found, job.ticket);
    await transaction.workflowTable.updateMany({
      where: { id: table.id },
      data: {
        ...resultsOf(object, found, failure),
        ...failure,
        startedAt,
        workedMs: Date.now() - startedAt.getTime(),
        workedUntil: null,
        surveyed: true,
        plan: found.plan ? JSON.stringify(found.plan) : null,
        fingerprint: found.partitions ? found.fingerprint : null,
        schemaChecks: JSON.stringify(found.schemaChecks ?? []),
        notes: found.notes.map(storable),
      },
    });
    await enqueueTickets(transaction, queueName, 'partition', made.slice(1));
    await settleTable(transaction, table.id, null);
    return made;
  });
  if (tickets.length > 1) enqueued.emit('job');
  return tickets.length > 0;
}

/** Undefined when the job's ticket is no table's; true when it has passed to a partition. */
export async function workOnTable(job: Job): Promise<boolean | undefined> {
  const { ticket } = job;
  const [claimed] = await store().workflowTable.updateManyAndReturn({
    // What is under way goes on when its workflow is paused.
    where: { ticket, OR: [{ state: 'RUNNING' }, { workflow: { paused: false } }] },
    data: { state: 'RUNNING', attempt: { increment: 1 } },
    include: { workflow: { omit: WITHOUT_FILE } },
  });
  if (!claimed) return undefined;
  const { workflow, ...table } = claimed;
  const held = { id: table.id, ticket, attempt: table.attempt };
  const claim: Claim = {
    workflow,
    // A survey starts the table's time anew, and the search for causes cannot cost it its verdict.
    time: { seconds: objectOf(table).validation.maxRuntimeSeconds, usedMs: 0 },
    isHeld: async (client) => (await client.workflowTable.count({ where: held })) > 0,
  };
  if (workflow.status === 'PENDING')
    await store().workflow.updateMany({
      where: { id: workflow.id, status: 'PENDING' },
      data: { status: 'RUNNING' },
    });
  if (!table.surveyed) return survey(job, claim, table);
  await concludeRun(job, claim, table);
  return false;
}
