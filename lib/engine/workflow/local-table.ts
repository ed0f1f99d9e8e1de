/** Takes a workflow's table to its verdict with no store: the steps are a worker's, and their results stay in memory. */
import { emptyTally, toleratedIn } from '../../core/compare/tally';
import { sumOf } from '../../core/sum-of';
import {
  concludeTable,
  openLevels,
  type PartitionVerdict,
  type TableVerdict,
  taskErrorOf,
} from '../../core/workflow/levels/judge-table';
import type { RowCheck, SchemaCheck, TableResult } from '../../core/workflow/results';
import type { WorkflowObject } from '../../core/workflow/workflow';
import { executeRun, type Lane } from '../run/execute';
import { laneCount } from '../run/scan';
import { keepFailedRows, type PartitionTask } from './failed-rows';
import type { PartitionMetric } from './measure';
import { surveyTable } from './survey-table';
import type { Attempt } from './table-plan';
import { validatePartition } from './validate-partition';

/** A smaller table is done before further sessions would pay. */
const FEWEST_FOR_LANES = 100_000;

interface Partition extends PartitionVerdict {
  task: Omit<PartitionTask, 'failedRows'>;
  tolerated: number;
  metrics: PartitionMetric[];
  rows: Omit<RowCheck, 'partition'>[];
}

export interface LocalTable {
  table: Omit<TableResult, 'position'>;
  schema: SchemaCheck[];
  /** Those that failed. */
  metrics: PartitionMetric[];
  /** The first `shown` that failed in each partition. */
  rows: Partition['rows'];
}

export async function validateTable(
  attempt: Attempt,
  object: WorkflowObject,
  shown: number,
): Promise<LocalTable> {
  const startedAt = new Date().toISOString();
  const { metricsResult, rowsResult } = openLevels(object);
  const known = new Set<string>();
  let verdict: Omit<TableVerdict, 'failedRows'> = { ...openLevels(object), notes: [] };
  let schema: SchemaCheck[] = [];
  let partitions: Partition[] = [];
  const inState = (...states: string[]): Partition[] =>
    partitions.filter((one) => states.includes(one.state));

  const lane: Lane = async (signal) => {
    const [partition] = inState('PENDING');
    if (!partition) return false;
    partition.state = 'RUNNING';
    const task = { ...partition.task, failedRows: known.size };
    await validatePartition({ ...attempt, signal }, task, async ({ failed, checks, tally, ...outcome }) => {
      const kept =
        failed &&
        (await keepFailedRows(task, failed, known, (rows) => {
          for (const { result, key, cells } of rows.slice(0, shown - partition.rows.length))
            partition.rows.push({ result, key, cells });
        }));
      Object.assign(partition, outcome, {
        capped: outcome.capped || kept?.dropped === true,
        tolerated: toleratedIn(tally ?? emptyTally()),
        metrics: checks.filter(({ result }) => result === 'FAILURE'),
      });
      if (kept?.stops) for (const waiting of inState('PENDING')) waiting.state = 'SKIPPED';
    });
    return true;
  };

  async function plan(signal: AbortSignal): Promise<Lane[]> {
    const survey = await surveyTable({ ...attempt, signal }, object);
    verdict = { ...survey.results, notes: survey.notes };
    schema = survey.schemaChecks ?? [];
    const { plan: planned, partitions: cut } = survey;
    if (!planned || !Array.isArray(cut)) return [];
    partitions = cut.map(({ range }) => ({
      ...{ state: 'PENDING', metricsResult, rowsResult, capped: false, tolerated: 0, metrics: [], rows: [] },
      task: { object, plan: planned, range },
    }));
    const length = planned.rows.source < FEWEST_FOR_LANES ? 1 : laneCount(planned.spec.options);
    return Array.from({ length }, () => lane);
  }

  const done = (): Promise<true> => Promise.resolve(true);
  const time = { seconds: object.validation.maxRuntimeSeconds };
  await executeRun({ time, plan, isScanned: done, conclude: done }, attempt.signal).catch(
    (error: unknown) => {
      const failure = taskErrorOf(attempt.failureOf(error));
      for (const open of inState('PENDING', 'RUNNING')) Object.assign(open, failure, { state: 'ERROR' });
    },
  );

  const failedRows = known.size;
  const tolerated = sumOf(partitions, (partition) => partition.tolerated);
  const { total, validated, ...end } = concludeTable({ ...verdict, failedRows }, partitions, tolerated);
  return {
    table: {
      name: object.name,
      state: 'DONE',
      schema: verdict.schemaResult,
      metrics: end.metricsResult,
      rows: end.rowsResult,
      overall: end.overall,
      partitions: { total, validated, notValidated: total - validated },
      failedRows,
      toleratedValues: tolerated,
      error: end.error,
      errorCode: end.errorCode,
      notes: end.notes,
      runId: null,
      startedAt,
      endedAt: new Date().toISOString(),
    },
    schema,
    metrics: partitions.flatMap(({ metrics }) => metrics),
    rows: partitions.flatMap(({ rows }) => rows),
  };
}
