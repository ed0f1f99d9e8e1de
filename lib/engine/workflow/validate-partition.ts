import type { KeyRange } from '../../connectors/connector';
import type { Plan } from '../../core/plan/plan';
import { planComparison } from '../../core/plan/plan-comparison';
import { type Both, bothSides } from '../../core/side';
import { chooseMetrics, type MetricPlan } from '../../core/workflow/levels/choose-metrics';
import { isPass, worstOf } from '../../core/workflow/levels/judge-table';
import type { LevelResult } from '../../core/workflow/results';
import { selectedColumns } from '../../core/workflow/tables/resolve-entry';
import type { WorkflowObject } from '../../core/workflow/workflow';
import { type ComparedPartition, comparePartition } from './compare-partition';
import { measurePartition, type PartitionMetric } from './measure';
import { probePartition } from './probe';
import { type Access, lexesOf, requireAsPlanned, type TablePlan } from './table-plan';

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

export function metricPlanOf(
  access: Access,
  object: WorkflowObject,
  { spec, sides }: Pick<TablePlan, 'spec' | 'sides'>,
): MetricPlan {
  const selected = selectedColumns(
    object,
    bothSides((side) => sides[side].table),
    spec,
  );
  return chooseMetrics(object, spec, sides, selected, lexesOf(access.databases));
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

export async function validatePartition(
  access: Access,
  { object, plan, range, limit }: PartitionTask,
  outcome: PartitionOutcome,
  signal: AbortSignal,
): Promise<void> {
  const { validation } = object;
  // Taken first, so that an edit made during the validation shows as a change next time.
  const probe = plan.probes && (await probePartition(access, plan, plan.probes, range));
  if (validation.metricsValidation) {
    const { checks, rows } = await measurePartition(
      access.sessions,
      object,
      plan,
      metricPlanOf(access, object, plan),
      range,
    );
    Object.assign(outcome, { checks, counts: rows, metrics: worstOf(checks.map(({ result }) => result)) });
  }
  if (validation.rowValidation && (validation.continueOnFailure || isPass(outcome.metrics))) {
    const comparison = planComparison(plan.sides, plan.spec);
    outcome.compared = await comparePartition(access, plan, comparison, range, limit, signal);
    outcome.rows = judgeRows(comparison, outcome.compared);
    if (!outcome.compared.capped) outcome.counts = outcome.compared.tally.rows;
  }
  await requireAsPlanned(access, plan);
  if (isPass(outcome.metrics) && isPass(outcome.rows)) outcome.probe = probe?.print ?? null;
}
