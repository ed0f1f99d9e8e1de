/** A table's failed rows are also the differences of a run that has no entity, so that they open in the Validator. */
import { hash, randomUUID } from 'node:crypto';
import type { SliceExtent } from '../../core/causes/find-causes';
import { addTallies, emptyTally, placeOf, type Tally } from '../../core/compare/tally';
import { narrowKeyNotices } from '../../core/plan/narrow-keys';
import type { Plan } from '../../core/plan/plan';
import { planComparison } from '../../core/plan/plan-comparison';
import type { Counters } from '../../core/run/difference';
import { blankOutcome, failedOutcome, scannedOutcome } from '../../core/run/outcome';
import type { Outcome } from '../../core/run/summary';
import { countOf } from '../../core/wording';
import type { FailedRow } from '../../core/workflow/levels/row-checks';
import { explain } from '../../engine/compare/explain';
import { sectionOf } from '../../engine/compare/ledger';
import type { TablePlan } from '../../engine/workflow/table-plan';
import type { FrozenRun } from '../../operations/runs/run';
import { frozenWorkflowOf, planOf, type WorkflowHead } from '../../operations/workflows/workflow';
import {
  fromJson,
  store,
  type Transaction,
  type WorkflowPartition,
  type WorkflowTable,
} from '../../store/client';
import type { StoredFindings } from '../../store/difference-groups';
import { countDifferences, insertDifferences } from '../../store/differences';
import { endRun } from '../end-run';
import { Reviser } from '../reviser';
import { settleTable } from './settle';
import { attempt, type Claim, type Job, whileHeld } from './ticket';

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
  const { schemaDifferences } = planComparison(sides, spec);
  const placed = schemaDifferences.map((difference, position) => ({
    id: randomUUID(),
    difference,
    position,
    section: sectionOf(difference, { index: 0 }, spec.options),
  }));
  await insertDifferences(transaction, id, null, placed);
  return id;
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
  workflow: WorkflowHead,
  tableId: string,
  plan: TablePlan,
  partition: number,
  failed: readonly FailedRow[],
): Promise<{ dropped: boolean; full: boolean }> {
  const { options } = plan.spec;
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
  const kept = fresh.slice(0, options.maxEmittedDifferences - table.failedRows);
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
  const placed = ((await isRunning(transaction, runId)) ? kept : [])
    .flatMap(({ differences }) => differences)
    .map((difference, position) => ({
      id: randomUUID(),
      difference,
      position,
      section: sectionOf(difference, { index: partition }, options),
    }));
  for (let from = 0; from < placed.length; from += ROWS_AT_ONCE)
    await insertDifferences(transaction, runId, partition, placed.slice(from, from + ROWS_AT_ONCE));
  return { dropped: kept.length < fresh.length, full: failedRows >= options.maxEmittedDifferences };
}

function tallyOf({ tally }: Partition): Tally {
  return tally === null ? emptyTally() : fromJson(tally);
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
  const begun: Outcome = { ...blankOutcome(table.spec), layout: plan.layout, strategyUsed: table.strategy };
  begun.scope.uncomparedColumns = plan.uncomparedColumns;
  begun.notices = [...plan.notices, ...narrowKeyNotices(plan)];
  const changed = partitions.find(({ errorCode }) => errorCode === 'TABLE_CHANGED');
  if (changed) return failedOutcome(begun, { code: 'TABLE_CHANGED', message: changed.error ?? '' });
  const unread = partitions.filter(({ tally }) => tally === null).length;
  if (unread > 0) {
    const detail = `The workflow did not compare the rows of ${unread} of the table's ${countOf(partitions.length, 'partition')}.`;
    begun.scope.filtered = true;
    begun.notices.push({ code: 'ROWS_FILTERED', detail });
  }
  const tally = partitions.map(tallyOf).reduce(addTallies, emptyTally());
  const capped = partitions.some((partition) => partition.capped || partition.state === 'SKIPPED');
  const outcome = scannedOutcome(begun, plan, { tally, totals: table.rows, capped, counters, discarded: 0 });
  if (capped)
    outcome.errorMessage = `The workflow keeps ${countOf(plan.options.maxEmittedDifferences, 'failed row')} of a table, and more may differ. Fix these and run it again, or raise maxFailedRowsNumber.`;
  return outcome;
}

/** Once every partition is over, finds the causes of the table's differences, and ends its run and the table. */
export async function concludeRun(job: Job, claim: Claim, table: WorkflowTable): Promise<void> {
  const [planned, { runId }] = [planOf(table), table];
  if (!planned || !runId) throw new Error('A table with no run was to have it ended');
  const plan = planComparison(planned.sides, planned.spec);
  const partitions = await store().workflowPartition.findMany({
    where: { tableId: table.id },
    omit: { metrics: true },
    orderBy: { index: 'asc' },
  });
  const totals = planned.rows;

  let findings: StoredFindings | undefined;
  // A cause is worth less than the verdict, so an error here loses only the causes.
  await attempt(job, claim, async ({ databases: { ends }, sessions }, signal) => {
    findings = await new Reviser().explain(runId, extentsOf(planned, plan, partitions), (recorded) =>
      explain({ plan, ends, sessions, totals, signal }, recorded),
    );
  });
  await whileHeld(claim, async (transaction) => {
    if (await isRunning(transaction, runId)) {
      const outcome = outcomeOf(planned, plan, partitions, await countDifferences(transaction, runId));
      // A reconcile must know that the run has not seen every difference.
      const capped = partitions.some(
        (partition) => partition.capped || (partition.tally === null && partition.state !== 'UNCHANGED'),
      );
      await transaction.run.updateMany({ where: { id: runId }, data: { capped } });
      await endRun(transaction, runId, outcome, findings);
    }
    await settleTable(transaction, table.id, null);
  });
}
