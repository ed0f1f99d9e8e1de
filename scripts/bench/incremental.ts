import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { at } from '../../lib/core/at';
import { awaitBoth, type Both } from '../../lib/core/side';
import { formatCount } from '../../lib/core/wording';
import { type WorkflowResult, workflowResultSchema } from '../../lib/core/workflow/results';
import { clients, load } from './load';
import { median, percentile } from './measure';
import { casesOf } from './tables';
import { type Call, withSite } from './with-site';

const PARTITIONS = 100;
const SMALL_TABLES = 500;
const POLL_MS = 500;

interface Timed {
  result: WorkflowResult;
  seconds: number;
  /** How long each poll of its results took, in milliseconds. */
  polls: number[];
}

/** JSON is YAML, so the file is a plain object. */
async function timeWorkflow(call: Call, pipelineId: string, file: object): Promise<Timed> {
  const { id } = await call('/api/workflows', { pipelineId, yaml: JSON.stringify(file) });
  for (const polls: number[] = []; ; await setTimeout(POLL_MS)) {
    const start = performance.now();
    const answer = await call(`/api/workflows/${id}`);
    polls.push(performance.now() - start);
    if (!answer.endedAt) continue;
    const result = workflowResultSchema.parse(answer);
    if (result.status !== 'COMPLETED')
      throw new Error(`A workflow on equal tables gave ${JSON.stringify(result.tables[0])}`);
    return {
      result,
      polls,
      seconds: (Date.parse(String(answer.endedAt)) - Date.parse(result.startedAt)) / 1000,
    };
  }
}

function requireValidated({ result }: Timed, expected: number): void {
  const validated = result.tables.reduce((sum, { partitions }) => sum + partitions.validated, 0);
  if (validated !== expected)
    throw new Error(`${validated} partitions were validated instead of ${expected}`);
}

/** A full run against an incremental one after a change in one partition of a hundred; then many small tables. Both use the embedded store. */
export async function benchIncremental(urls: Both<string>, rows: number, repeats: number): Promise<string[]> {
  const client = clients(urls);
  const onBoth = (sql: string): Promise<Both<{ stdout: string }>> =>
    awaitBoth((side) => {
      const [program, ...parameters] = client[side](sql);
      return promisify(execFile)(program, parameters);
    });
  const table = `watermarked_${rows}`;
  await onBoth(`DROP TABLE IF EXISTS ${table}`);
  await load(urls, { ...at(casesOf(rows), 0), sourceTable: table, targetTable: table });
  await onBoth(`CREATE INDEX ${table}_created ON ${table} (created)`);
  const small = Array.from({ length: SMALL_TABLES }, (_, index) => `small_${index}`);
  const definition = '(id int PRIMARY KEY, label varchar(20), amount decimal(10,2))';
  await onBoth(
    small
      .map(
        (name) =>
          `DROP TABLE IF EXISTS ${name}; CREATE TABLE ${name} ${definition}; INSERT INTO ${name} VALUES (1, 'a', 1.5), (2, 'b', NULL);`,
      )
      .join(''),
  );

  const folder = mkdtempSync(join(tmpdir(), 'rowproof-bench-'));
  try {
    return await withSite(folder, '', async (call) => {
      const create = async (path: string, body: object): Promise<string> =>
        String((await call(path, body)).id);
      const ends = await awaitBoth((side) => create('/api/connections', { name: side, url: urls[side] }));
      // Baselines belong to a pipeline, so a new one has none.
      const newPipeline = (): Promise<string> =>
        create('/api/pipelines', {
          name: 'Bench',
          sourceConnectionId: ends.source,
          targetConnectionId: ends.target,
        });

      const lines: string[] = [];
      for (const metricsValidation of [true, false]) {
        const file = {
          validationConfiguration: { rowValidation: true, metricsValidation },
          synchronization: { strategy: 'watermark', watermarkColumn: 'created' },
          tables: [{ fullyQualifiedName: table, targetPartitionSizeRows: rows / PARTITIONS }],
        };
        const rounds: [first: number, second: number][] = [];
        for (let round = 0; round < repeats; round++) {
          const pipelineId = await newPipeline();
          const first = await timeWorkflow(call, pipelineId, file);
          const now = new Date().toISOString().slice(0, 19);
          await onBoth(`UPDATE ${table} SET amount = amount + 1, created = '${now}' WHERE id = ${rows / 2}`);
          const second = await timeWorkflow(call, pipelineId, file);
          requireValidated(first, PARTITIONS);
          requireValidated(second, 1);
          rounds.push([first.seconds, second.seconds]);
        }
        const share = median(rounds.map(([first, second]) => second / first));
        lines.push(
          `A workflow on ${formatCount(rows)} rows ${metricsValidation ? 'at three levels' : 'without metrics'} takes ${median(rounds.map(([first]) => first)).toFixed(1)} s; with one partition in ${PARTITIONS} changed, a second run takes ${(share * 100).toFixed(0)}% of that (limit 25%).`,
        );
      }

      const tables = small.map((fullyQualifiedName) => ({ fullyQualifiedName }));
      const many = await timeWorkflow(call, await newPipeline(), {
        validationConfiguration: { rowValidation: true },
        tables,
      });
      requireValidated(many, SMALL_TABLES);
      return [
        ...lines,
        `${SMALL_TABLES} small tables at three levels take ${many.seconds.toFixed(1)} s; their results answer in ${percentile(many.polls, 0.95).toFixed(0)} ms at p95 meanwhile.`,
      ];
    });
  } finally {
    rmSync(folder, { recursive: true, force: true });
    await onBoth(`DROP TABLE ${[table, ...small].join(', ')}`);
  }
}
