import type { Tally } from '../../core/compare/tally';
import type { Both } from '../../core/side';
import { chooseMetrics } from '../../core/workflow/levels/choose-metrics';
import {
  isPass,
  openLevels,
  type PartitionVerdict,
  taskErrorOf,
  worstOf,
} from '../../core/workflow/levels/judge-table';
import { LocalLedger } from '../run/local-ledger';
import { requireUnchanged } from '../run/table-guard';
import { type ComparedRows, compareRows, type PartitionTask } from './failed-rows';
import { measurePartition, type PartitionMetric } from './measure';
import { probePartition } from './probe';
import type { Attempt } from './table-plan';

/** A partition looks for this many differences even when no more are kept, so that a passing one cannot fail it alone. */
const FEWEST_SOUGHT = 100;

export interface PartitionOutcome extends PartitionVerdict, Pick<ComparedRows, 'failed'> {
  checks: PartitionMetric[];
  counts?: Both<number>;
  /** What it held before it was validated. Set only when it passed. */
  probe: string | null;
  tally?: Tally;
}

/** An error is part of the outcome, and loses nothing that was found before it. The failed rows last until `keep` ends. */
export async function validatePartition(
  attempt: Attempt,
  task: PartitionTask,
  keep: (outcome: PartitionOutcome) => Promise<unknown>,
): Promise<void> {
  const [{ object, plan, range }, { signal }] = [task, attempt];
  const [{ validation }, { options }] = [object, plan.spec];
  const { metricsResult, rowsResult } = openLevels(object);
  const blank = { metricsResult, rowsResult, capped: false, checks: [], probe: null };
  let outcome: PartitionOutcome = { ...blank, state: 'VALIDATED' };
  const room = (options.maxEmittedDifferences ?? Infinity) - task.failedRows;
  const ledger = new LocalLedger({ ...options, maxEmittedDifferences: Math.max(room, FEWEST_SOUGHT) });

  async function validate(): Promise<void> {
    const pool = await attempt.pool();
    const probe = await pool.use(signal, async ({ sessions, databases }) => {
      // Taken first, so that an edit made during the validation shows as a change next time.
      const before = plan.probes && (await probePartition(sessions, plan, plan.probes, range));
      if (!validation.metricsValidation) return before;
      const metrics = chooseMetrics(object, plan, databases.lexes);
      const { checks, rows } = await measurePartition(sessions, object, plan, metrics, range);
      outcome = { ...outcome, checks, counts: rows, metricsResult: worstOf(checks.map((one) => one.result)) };
      return before;
    });
    if (validation.rowValidation && (validation.continueOnFailure || isPass(outcome.metricsResult))) {
      outcome = { ...outcome, ...(await compareRows(pool, task, ledger, signal)), tally: ledger.tally };
      if (!outcome.capped) outcome.counts = ledger.tally.rows;
    }
    // What was read counts only if the tables are, after it, still the ones that were surveyed.
    await pool.use(signal, (access) => requireUnchanged(access, plan.spec, plan));
    if (isPass(outcome.metricsResult) && isPass(outcome.rowsResult)) outcome.probe = probe?.print ?? null;
  }

  try {
    await validate().catch((error: unknown) => {
      const failure = attempt.failureOf(error);
      // What was read from a table that has changed says nothing, for it or against it.
      const found = failure.code === 'TABLE_CHANGED' ? blank : outcome;
      outcome = { ...found, ...taskErrorOf(failure), state: 'ERROR' };
    });
    await keep(outcome);
  } finally {
    ledger.close();
  }
}
