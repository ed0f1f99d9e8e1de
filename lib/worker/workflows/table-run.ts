/** A table's failed rows are also the differences of a run that has no entity, so that they open in the Validator. */
import { randomUUID } from 'node:crypto';
import type { SliceExtent } from '../../core/causes/find-causes';
import { emptyTally, placeOf, type Tally, totalTally } from '../../core/compare/tally';
import type { Plan } from '../../core/plan/plan';
import { planComparison } from '../../core/plan/plan-comparison';
import { type Counters, countersFrom, type Difference } from '../../core/run/difference';
import type { FrozenRun } from '../../core/run/frozen';
import { blankOutcome, failedOutcome, plannedOutcome, scannedOutcome } from '../../core/run/outcome';
import type { Outcome } from '../../core/run/summary';
import { countOf } from '../../core/wording';
import { explain } from '../../engine/run/explain';
import { inSections } from '../../engine/run/ledger';
import { type FailedRow, keepFailedRows, type PartitionTask } from '../../engine/workflow/failed-rows';
import type { TablePlan } from '../../engine/workflow/table-plan';
import {
  frozenWorkflowOf,
  partitionTally,
  planOf,
  type WorkflowHead,
} from '../../operations/workflows/workflow';
import { store, type Transaction, type WorkflowPartition } from '../../store/client';
import { countOpen, packDifferences } from '../../store/differences/write';
import { failureOf } from '../claim';
import { endRun } from '../runs/end';
import { type Listed, Listing, readEntries } from '../runs/listing';
import type { OpenTable, TableJob } from './settle';

/** A table that has failed rows, and so a run. `compared` says that a partition's rows were read. */
interface TableRun {
  runId: string;
  table: TablePlan;
  plan: Plan;
  partitions: (Omit<WorkflowPartition, 'metrics' | 'tally'> & { tally: Tally; compared: boolean })[];
}

async function startRun(
  transaction: Transaction,
  workflow: WorkflowHead,
  { spec, sides }: TablePlan,
): Promise<string> {
  const id = randomUUID();
  const frozen: FrozenRun = { ...frozenWorkflowOf(workflow), spec };
  await transaction.run.create({
    data: {
      id,
      pipelineId: workflow.pipelineId,
      frozen: JSON.stringify(frozen),
      status: 'RUNNING',
      outcome: JSON.stringify(blankOutcome(spec)),
      startedBy: `${workflow.startedBy}, in the workflow "${workflow.name}"`,
    },
    select: { id: true },
  });
  await keep(transaction, id, spec, null, planComparison(sides, spec).schemaDifferences);
  return id;
}

async function keep(
  transaction: Transaction,
  runId: string,
  { options }: TablePlan['spec'],
  partition: number | null,
  differences: Difference[],
): Promise<void> {
  const insert = await packDifferences(runId, partition, inSections(differences, partition, options));
  const { recorded } = await transaction.run.update({
    where: { id: runId },
    data: { recorded: { increment: differences.length } },
    select: { recorded: true },
  });
  await insert(transaction, recorded - differences.length);
}

/** Someone may have cancelled or deleted the run in the Validator. The table's own results do not depend on it. */
async function isRunning(transaction: Transaction, id: string): Promise<boolean> {
  const rows: unknown[] =
    await transaction.$queryRaw`SELECT id FROM "Run" WHERE id = ${id} AND status = 'RUNNING' FOR UPDATE`;
  return rows.length > 0;
}

export async function storeFailedRows(
  transaction: Transaction,
  { id: tableId, workflow }: OpenTable,
  task: PartitionTask,
  partition: number,
  failed: AsyncIterable<FailedRow[]>,
): ReturnType<typeof keepFailedRows> {
  const table = await transaction.workflowTable.findUniqueOrThrow({
    where: { id: tableId },
    select: { runId: true, rows: { select: { identity: true } } },
  });
  const known = new Set(table.rows.map(({ identity }) => identity));
  const runId = table.runId ?? (await startRun(transaction, workflow, task.plan));
  const running = await isRunning(transaction, runId);
  let position = 0;
  const kept = await keepFailedRows(task, failed, known, async (fresh, differences) => {
    const rows = fresh.map(({ identity, result, key, cells }) => ({
      identity,
      position: position++,
      result,
      key: JSON.stringify(key),
      cells: JSON.stringify(cells),
    }));
    await transaction.$executeRaw`
      INSERT INTO "WorkflowRow" ("tableId", identity, partition, position, result, key, cells)
      SELECT ${tableId}, identity, ${partition}::int, position, result, key, cells
      FROM jsonb_to_recordset(${JSON.stringify(rows)}::jsonb)
        AS r(identity text, position int, result text, key text, cells text)`;
    if (running) await keep(transaction, runId, task.plan.spec, partition, differences);
  });
  await transaction.workflowTable.updateMany({
    where: { id: tableId },
    data: { runId, failedRows: known.size },
  });
  return kept;
}

/** Places in the key order mean something only where the partitions follow that order. */
function extentsOf({ table, plan, partitions }: TableRun): SliceExtent[] {
  const inKeyOrder = table.partitionColumns.every((name, part) => plan.keyColumns[part]?.name === name);
  if (partitions.length > 1 && !inKeyOrder) return [];
  return partitions.map(({ index, tally, compared, capped }) => ({
    index,
    keys: placeOf(tally),
    done: compared && !capped,
  }));
}

function outcomeOf({ table, plan, partitions }: TableRun, counters: Counters): Outcome {
  const begun = { ...plannedOutcome(table.spec, plan), strategyUsed: table.strategy };
  const changed = partitions.find(({ errorCode }) => errorCode === 'TABLE_CHANGED');
  if (changed) return failedOutcome(begun, { code: 'TABLE_CHANGED', message: changed.error ?? '' });
  const unread = partitions.filter(({ compared }) => !compared).length;
  if (unread > 0) {
    const detail = `The workflow did not compare the rows of ${unread} of the table's ${countOf(partitions.length, 'partition')}.`;
    begun.scope.filtered = true;
    begun.notices.push({ code: 'ROWS_FILTERED', detail });
  }
  const tally = totalTally(partitions);
  const capped = partitions.some((partition) => partition.capped || partition.state === 'SKIPPED');
  const outcome = scannedOutcome(begun, plan, { tally, totals: table.rows, capped, counters, discarded: 0 });
  if (capped)
    outcome.errorMessage = `The workflow keeps ${countOf(plan.options.maxEmittedDifferences ?? 0, 'failed row')} of a table, and more may differ. Fix these and run it again, or raise maxFailedRowsNumber.`;
  return outcome;
}

async function runOf(client: Transaction, tableId: string): Promise<TableRun | undefined> {
  const row = await client.workflowTable.findUnique({
    where: { id: tableId, runId: { not: null } },
    select: { runId: true, plan: true, partitions: { omit: { metrics: true }, orderBy: { index: 'asc' } } },
  });
  const table = row && planOf(row);
  if (!table || !row.runId) return undefined;
  const partitions = row.partitions.map((partition) => ({
    ...partition,
    tally: partitionTally(partition) ?? emptyTally(),
    compared: partition.tally !== null,
  }));
  return { runId: row.runId, table, plan: planComparison(table.sides, table.spec), partitions };
}

/** Finds the causes of a table's differences. A cause is worth less than the verdict, so an error here loses only those. */
export async function explainTable({ table, claim, pool }: TableJob): Promise<Listed | undefined> {
  const own = await runOf(store(), table.id);
  const run = own && (await store().run.findUnique({ where: { id: own.runId } }));
  if (!run) return undefined;
  const { plan } = own;
  const listing = new Listing();
  const signal = AbortSignal.any([claim.signal, AbortSignal.timeout(plan.options.maxRuntimeSeconds * 1000)]);
  const facts = { plan, slices: extentsOf(own), totals: own.table.rows, signal };
  try {
    const [sessions, entries] = [await pool(), listing.follow(readEntries(run.id))];
    const { findings } = await sessions.use(signal, (access) => explain({ ...facts, access }, entries));
    return await listing.conclude(run, findings);
  } catch (error) {
    return void failureOf(error, claim);
  }
}

/** Once every partition is over. */
export async function endTableRun(transaction: Transaction, tableId: string, listed?: Listed): Promise<void> {
  const own = await runOf(transaction, tableId);
  if (!own || !(await isRunning(transaction, own.runId))) return;
  const { runId, partitions } = own;
  const outcome = outcomeOf(own, countersFrom(await countOpen(transaction, runId)));
  // A reconcile must know that the run has not seen every difference.
  const capped = partitions.some((one) => one.capped || (!one.compared && one.state !== 'UNCHANGED'));
  await transaction.run.updateMany({ where: { id: runId }, data: { capped } });
  await endRun(transaction, runId, { outcome, ...listed });
}
