import type { KeyRange } from '../../connectors/connector';
import type { Tally } from '../../core/compare/tally';
import type { Plan } from '../../core/plan/plan';
import { planComparison } from '../../core/plan/plan-comparison';
import type { Difference } from '../../core/run/difference';
import { type Both, bothSides } from '../../core/side';
import { chooseMetrics } from '../../core/workflow/levels/choose-metrics';
import { isPass, worstOf } from '../../core/workflow/levels/judge-table';
import { type FailedRow, failedRowsOf } from '../../core/workflow/levels/row-checks';
import type { LevelResult } from '../../core/workflow/results';
import type { WorkflowObject } from '../../core/workflow/workflow';
import { LocalLedger } from '../run/local-ledger';
import { Review } from '../run/review';
import { scanOf } from '../run/scan';
import { requireUnchanged } from '../run/table-guard';
import type { SessionPool } from '../session-pool';
import { measurePartition, type PartitionMetric } from './measure';
import { partsOf } from './partitions';
import { probePartition } from './probe';
import type { TablePlan } from './table-plan';

interface ComparedPartition {
  failed: FailedRow[];
  tally: Tally;
  /** More rows failed than its limit. */
  capped: boolean;
}

/** Filled in level by level, so that an error loses nothing that was found before it. */
export interface PartitionOutcome {
  metrics: LevelResult | null;
  rows: LevelResult | null;
  checks: PartitionMetric[];
  counts?: Both<number>;
  compared?: ComparedPartition;
  /** What it held before it was validated. Set only when it passed. */
  probe: string | null;
}

function judgeRows(plan: Plan, { failed, capped }: ComparedPartition): LevelResult {
  if (capped || failed.length > 0 || plan.schemaDifferences.length > 0) return 'FAILURE';
  const unread = plan.notices.some(({ code }) => code === 'COLUMN_SKIPPED');
  return unread || plan.reads.source.table.caveat || plan.reads.target.table.caveat ? 'WARNING' : 'SUCCESS';
}

export interface PartitionTask {
  object: WorkflowObject;
  plan: TablePlan;
  range: KeyRange;
  /** The row level stops after this many differences. */
  limit: number;
}

/**
 * The row level is a run's scan and review of one slice. Differences are read again by key in the whole table,
 * so a row that lies in another partition on the other side shows as the mismatch that it is.
 */
async function compareRows(
  pool: SessionPool,
  { plan: table, range, limit }: PartitionTask,
  signal: AbortSignal,
): Promise<ComparedPartition & { result: LevelResult }> {
  const options = { ...table.spec.options, maxEmittedDifferences: limit };
  const whole = planComparison(table.sides, { ...table.spec, options });
  const parts = partsOf(table, range);
  const reads = bothSides((side) => ({ ...whole.reads[side], part: parts[side] }));
  const scan = scanOf({ ...whole, reads }, table.strategy, pool);
  const found: Difference[] = [];
  const ledger = new LocalLedger(options);
  const review = new Review(whole, ledger);
  try {
    await ledger.begin(undefined, [{ index: 0 }], []);
    for (let settled = false; !settled;) {
      await ledger.scanNext(scan, signal);
      settled = await pool.use(signal, async (access) => {
        const batches = await review.differences(access, await ledger.scanned(), signal);
        for await (const entries of batches ?? []) found.push(...entries.map(({ difference }) => difference));
        return batches !== undefined;
      });
    }
  } finally {
    ledger.close();
  }
  const failed = failedRowsOf(whole, found, review.notices.length === 0);
  const compared = { failed, tally: ledger.tally, capped: review.capped };
  return { ...compared, result: judgeRows(whole, compared) };
}

export async function validatePartition(
  pool: SessionPool,
  task: PartitionTask,
  outcome: PartitionOutcome,
  signal: AbortSignal,
): Promise<void> {
  const { object, plan, range } = task;
  const { validation } = object;
  const probe = await pool.use(signal, async (access) => {
    // Taken first, so that an edit made during the validation shows as a change next time.
    const before = plan.probes && (await probePartition(access.sessions, plan, plan.probes, range));
    if (!validation.metricsValidation) return before;
    const metrics = chooseMetrics(object, plan, access.databases.lexes);
    const { checks, rows } = await measurePartition(access.sessions, object, plan, metrics, range);
    Object.assign(outcome, { checks, counts: rows, metrics: worstOf(checks.map(({ result }) => result)) });
    return before;
  });
  if (validation.rowValidation && (validation.continueOnFailure || isPass(outcome.metrics))) {
    const { result, ...compared } = await compareRows(pool, task, signal);
    Object.assign(outcome, { compared, rows: result });
    if (!compared.capped) outcome.counts = compared.tally.rows;
  }
  // What was read counts only if the tables are, after it, still the ones that were surveyed.
  await pool.use(signal, (access) => requireUnchanged(access, plan.spec, plan));
  if (isPass(outcome.metrics) && isPass(outcome.rows)) outcome.probe = probe?.print ?? null;
}
