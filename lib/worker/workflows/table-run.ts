/** A table's failed rows are also the differences of a run that has no entity, so that they open in the Validator. */
import { hash, randomUUID } from 'node:crypto';
import type { SliceExtent } from '../../core/causes/find-causes';
import { emptyTally, placeOf, type Tally, totalTally } from '../../core/compare/tally';
import type { Plan } from '../../core/plan/plan';
import { planComparison } from '../../core/plan/plan-comparison';
import { type Counters, countersFrom, type Difference } from '../../core/run/difference';
import type { FrozenRun } from '../../core/run/frozen';
import { blankOutcome, failedOutcome, plannedOutcome, scannedOutcome } from '../../core/run/outcome';
import type { Outcome } from '../../core/run/summary';
import { countOf } from '../../core/wording';
import type { FailedRow } from '../../core/workflow/levels/row-checks';
import { explain } from '../../engine/run/explain';
import { inSections } from '../../engine/run/ledger';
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

const ROWS_AT_ONCE = 1000;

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
  for (let from = 0; from < differences.length; from += ROWS_AT_ONCE) {
    const placed = inSections(differences.slice(from, from + ROWS_AT_ONCE), partition, options);
    const insert = await packDifferences(runId, partition, placed);
    const { recorded } = await transaction.run.update({
      where: { id: runId },
      data: { recorded: { increment: placed.length } },
      select: { recorded: true },
    });
    await insert(transaction, recorded - placed.length);
  }
}

/** Someone may have cancelled or deleted the run in the Validator. The table's own results do not depend on it. */
async function isRunning(transaction: Transaction, id: string): Promise<boolean> {
  const rows: unknown[] =
    await transaction.$queryRaw`SELECT id FROM "Run" WHERE id = ${id} AND status = 'RUNNING' FOR UPDATE`;
  return rows.length > 0;
}

/** Keeps a partition's failed rows, up to the table's limit. One that another partition has reported is kept once. */
export async function storeFailedRows(
  transaction: Transaction,
  { id: tableId, workflow }: OpenTable,
  plan: TablePlan,
  partition: number,
  failed: readonly FailedRow[],
): Promise<{ dropped: boolean; full: boolean }> {
  const most = plan.spec.options.maxEmittedDifferences ?? Infinity;
  const table = await transaction.workflowTable.findUniqueOrThrow({
    where: { id: tableId },
    select: { runId: true, failedRows: true },
  });
  const known = await transaction.workflowRow.findMany({ where: { tableId }, select: { identity: true } });
  const identities = new Set(known.map(({ identity }) => identity));
  const fresh = failed
    .map((row) => ({
      ...row,
      identity: row.identity === undefined ? randomUUID() : hash('sha256', row.identity, 'base64url'),
    }))
    .filter(({ identity }) => !identities.has(identity));
  const kept = fresh.slice(0, most - table.failedRows);
  const failedRows = table.failedRows + kept.length;
  const runId = table.runId ?? (await startRun(transaction, workflow, plan));
  await transaction.workflowTable.updateMany({ where: { id: tableId }, data: { runId, failedRows } });

  const rows = kept.map(({ identity, result, key, cells }, position) => ({
    identity,
    position,
    result,
    key: JSON.stringify(key),
    cells: JSON.stringify(cells),
  }));
  for (let from = 0; from < rows.length; from += ROWS_AT_ONCE) {
    await transaction.$executeRaw`
      INSERT INTO "WorkflowRow" ("tableId", identity, partition, position, result, key, cells)
      SELECT ${tableId}, identity, ${partition}::int, position, result, key, cells
      FROM jsonb_to_recordset(${JSON.stringify(rows.slice(from, from + ROWS_AT_ONCE))}::jsonb)
        AS r(identity text, position int, result text, key text, cells text)`;
  }
  const differences = kept.flatMap((row) => row.differences);
  if (await isRunning(transaction, runId)) await keep(transaction, runId, plan.spec, partition, differences);
  return { dropped: kept.length < fresh.length, full: failedRows >= most };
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
