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
import { sectionOf } from '../../engine/run/ledger';
import type { SessionPool } from '../../engine/session-pool';
import type { TablePlan } from '../../engine/workflow/table-plan';
import {
  frozenWorkflowOf,
  partitionTally,
  planOf,
  type WorkflowHead,
} from '../../operations/workflows/workflow';
import { store, type Transaction, type WorkflowPartition } from '../../store/client';
import { countOpen, packDifferences } from '../../store/differences/write';
import { type Claim, failureOf } from '../claim';
import { endRun } from '../runs/end';
import { type Listed, Listing, readEntries } from '../runs/listing';
import type { OpenTable } from './settle';

type Partition = Omit<WorkflowPartition, 'metrics'>;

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
    const placed = differences
      .slice(from, from + ROWS_AT_ONCE)
      .map((difference) => ({ difference, section: sectionOf(difference, partition ?? 0, options) }));
    const insert = await packDifferences(runId, partition, placed);
    const data = { recorded: { increment: placed.length } };
    const { recorded } = await transaction.run.update({
      where: { id: runId },
      data,
      select: { recorded: true },
    });
    await insert(transaction, recorded - placed.length);
  }
}

/** Someone may have cancelled or deleted the run in the Validator. The table's own results do not depend on it. */
async function isRunning(transaction: Transaction, id: string): Promise<boolean> {
  return (
    (
      await transaction.$queryRaw<
        unknown[]
      >`SELECT id FROM "Run" WHERE id = ${id} AND status = 'RUNNING' FOR UPDATE`
    ).length > 0
  );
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
  if (await isRunning(transaction, runId))
    await keep(
      transaction,
      runId,
      plan.spec,
      partition,
      kept.flatMap(({ differences }) => differences),
    );
  return { dropped: kept.length < fresh.length, full: failedRows >= most };
}

function tallyOf(partition: Partition): Tally {
  return partitionTally(partition) ?? emptyTally();
}

/** Places in the key order mean something only where the partitions follow that order. */
function extentsOf(
  { partitionColumns }: TablePlan,
  plan: Plan,
  partitions: readonly Partition[],
): SliceExtent[] {
  const inKeyOrder = partitionColumns.every((name, part) => plan.keyColumns[part]?.name === name);
  if (partitions.length > 1 && !inKeyOrder) return [];
  return partitions.map((partition) => ({
    index: partition.index,
    keys: placeOf(tallyOf(partition)),
    done: partition.tally !== null && !partition.capped,
  }));
}

function outcomeOf(
  table: TablePlan,
  plan: Plan,
  partitions: readonly Partition[],
  counters: Counters,
): Outcome {
  const begun = { ...plannedOutcome(table.spec, plan), strategyUsed: table.strategy };
  const changed = partitions.find(({ errorCode }) => errorCode === 'TABLE_CHANGED');
  if (changed) return failedOutcome(begun, { code: 'TABLE_CHANGED', message: changed.error ?? '' });
  const unread = partitions.filter(({ tally }) => tally === null).length;
  if (unread > 0) {
    const detail = `The workflow did not compare the rows of ${unread} of the table's ${countOf(partitions.length, 'partition')}.`;
    begun.scope.filtered = true;
    begun.notices.push({ code: 'ROWS_FILTERED', detail });
  }
  const tally = totalTally(partitions.map((partition) => ({ tally: tallyOf(partition) })));
  const capped = partitions.some((partition) => partition.capped || partition.state === 'SKIPPED');
  const outcome = scannedOutcome(begun, plan, { tally, totals: table.rows, capped, counters, discarded: 0 });
  if (capped)
    outcome.errorMessage = `The workflow keeps ${countOf(plan.options.maxEmittedDifferences ?? 0, 'failed row')} of a table, and more may differ. Fix these and run it again, or raise maxFailedRowsNumber.`;
  return outcome;
}

async function runOf(
  client: Transaction,
  tableId: string,
): Promise<{ runId: string; planned: TablePlan; plan: Plan; partitions: Partition[] } | undefined> {
  const table = await client.workflowTable.findUnique({
    where: { id: tableId, runId: { not: null } },
    select: { runId: true, plan: true, partitions: { omit: { metrics: true }, orderBy: { index: 'asc' } } },
  });
  const planned = table && planOf(table);
  if (!planned || !table.runId) return undefined;
  return {
    runId: table.runId,
    planned,
    plan: planComparison(planned.sides, planned.spec),
    partitions: table.partitions,
  };
}

/** Finds the causes of a table's differences. A cause is worth less than the verdict, so an error here loses only those. */
export async function explainTable(
  table: OpenTable,
  claim: Claim,
  pool: () => Promise<SessionPool>,
): Promise<Listed | undefined> {
  const own = await runOf(store(), table.id);
  const run = own && (await store().run.findUnique({ where: { id: own.runId } }));
  if (!run) return undefined;
  const { planned, plan, partitions } = own;
  const listing = new Listing();
  const signal = AbortSignal.any([claim.signal, AbortSignal.timeout(plan.options.maxRuntimeSeconds * 1000)]);
  const facts = { plan, slices: extentsOf(planned, plan, partitions), totals: planned.rows, signal };
  try {
    const { findings } = await (
      await pool()
    ).use(signal, (access) => explain({ ...facts, access }, listing.follow(readEntries(run.id))));
    return await listing.conclude(run, findings);
  } catch (error) {
    return void failureOf(error, claim);
  }
}

/** Once every partition is over. */
export async function endTableRun(
  transaction: Transaction,
  tableId: string,
  listed: Listed | undefined,
): Promise<void> {
  const own = await runOf(transaction, tableId);
  if (!own || !(await isRunning(transaction, own.runId))) return;
  const { runId, planned, plan, partitions } = own;
  const outcome = outcomeOf(planned, plan, partitions, countersFrom(await countOpen(transaction, runId)));
  // A reconcile must know that the run has not seen every difference.
  const capped = partitions.some((one) => one.capped || (one.tally === null && one.state !== 'UNCHANGED'));
  await transaction.run.updateMany({ where: { id: runId }, data: { capped } });
  await endRun(transaction, runId, { outcome, ...listed });
}
