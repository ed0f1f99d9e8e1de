import { parseUrl } from '@/lib/connectors/url';
import { type Both, bothSides } from '@/lib/core/side';
import { loadWorkflow } from '@/lib/core/workflow/language/load';
import { worstOf } from '@/lib/core/workflow/levels/judge-table';
import { inferKeys } from '@/lib/core/workflow/tables/infer-keys';
import { SessionPool } from '@/lib/engine/session-pool';
import { keepFailedRows } from '@/lib/engine/workflow/failed-rows';
import { surveyTable } from '@/lib/engine/workflow/survey-table';
import { type PartitionOutcome, validatePartition } from '@/lib/engine/workflow/validate-partition';
import type { TestDatabase } from './databases';
import { type Api, until } from './site';

export const ALL_LEVELS = { validationConfiguration: { rowValidation: true } };

/** Takes one entry through the engine, with no store. JSON is YAML, so the entry and the root are plain objects. */
export async function validateEntry(
  pair: Both<TestDatabase>,
  entry: string | object,
  root: object = {},
  { list = 'tables', strategy = undefined, timeZone = 'UTC', afterFirst = undefined, others = [] } = {},
) {
  const entries = [typeof entry === 'string' ? { fullyQualifiedName: entry } : entry, ...others];
  const { workflow, errors } = loadWorkflow(JSON.stringify({ ...ALL_LEVELS, ...root, [list]: entries }));
  if (!workflow) throw new Error(JSON.stringify(errors));
  const [object] = workflow.objects;
  const ends = bothSides((side) => ({ endpoint: parseUrl(pair[side].url), timeZone }));
  const { signal } = new AbortController();

  const pool = new SessionPool({ ends });
  try {
    const baselines = {
      identity: '',
      earlier: { fingerprint: null, identities: undefined },
      keysOf: async (table) => inferKeys(table),
      baselineOf: async () => [],
    };
    const attempt = {
      pool: async () => pool,
      signal,
      entriesLike: async () => workflow.objects,
      failureOf(error): never {
        throw error;
      },
    };
    const survey = await surveyTable(attempt, object, baselines);
    const plan = { ...survey.plan, strategy: strategy ?? survey.plan.strategy };
    const partitions: PartitionOutcome[] = [];
    const failed: string[] = [];
    for (const { range } of Array.isArray(survey.partitions) ? survey.partitions : []) {
      const task = { object, plan, range, failedRows: 0 };
      await validatePartition(attempt, task, async (outcome) => {
        partitions.push(outcome);
        if (!outcome.failed) return;
        await keepFailedRows(task, outcome.failed, new Set(), (rows) => {
          for (const { result, key, cells } of rows)
            failed.push(
              [result, ...key.map(({ value }) => value), ...cells.map((cell) => cell.column)].join(' '),
            );
        });
      });
      if (partitions.length === 1) await afterFirst?.();
    }
    const checks = partitions.flatMap((partition) => partition.checks);
    const doubts = (all) =>
      all.length === 0
        ? 'NOT_VALIDATED'
        : all
            .filter(({ result }) => result !== 'SUCCESS')
            .map(
              ({ column, criterion, metric, result }) =>
                `${column ?? 'table'} ${criterion ?? metric} ${result}`,
            );
    const rows = worstOf(partitions.map((partition) => partition.rowsResult ?? 'NOT_VALIDATED'));
    return {
      ...survey,
      plan,
      partitions,
      /** What is not a plain success, in short. A level that checked nothing is never an empty list. */
      schema: doubts(survey.schemaChecks ?? []),
      metrics: doubts(checks),
      checks,
      rows,
      failed: rows === 'NOT_VALIDATED' ? rows : failed,
    };
  } finally {
    await pool.close();
  }
}

export async function submitWorkflow(
  api: Api,
  { id: pipelineId }: { id: string },
  file: object,
): Promise<string> {
  return (await api.ok('POST', '/api/workflows', { pipelineId, yaml: JSON.stringify(file) })).id;
}

export function workflowWhen(api: Api, id: string, reached = ({ endedAt }) => endedAt !== null) {
  return until(`the workflow ${id}`, () =>
    api.ok('GET', `/api/workflows/${id}`).then((found) => reached(found) && found),
  );
}

export async function runWorkflow(api: Api, pipeline: { id: string }, file: object) {
  return workflowWhen(api, await submitWorkflow(api, pipeline, file));
}
