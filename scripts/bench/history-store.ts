/** Fills a store with 10,000 runs and a million differences, as copies of three real runs. */
import { setTimeout } from 'node:timers/promises';
import type pg from 'pg';
import type { Call } from './with-site';

const ENTITIES = 50;
const ROWS_PER_COPY = 50_000;

/** The real run of each size is one of its `runs`. */
export const SIZES = {
  few: { differences: 40, runs: 9955 },
  usual: { differences: 10_000, runs: 41 },
  most: { differences: 50_000, runs: 4 },
};
type Size = keyof typeof SIZES;

export interface Seeded {
  pipelineId: string;
  runs: Record<Size, { jobId: string; entityId: string }>;
}

/** Of every four rows, one is missing in the target, one differs in its name, and two in their amounts. */
export async function createTables(database: pg.Client): Promise<void> {
  for (const [size, { differences }] of Object.entries(SIZES)) {
    await database.query(`
      DROP TABLE IF EXISTS history_${size}, history_${size}_copy;
      CREATE TABLE history_${size} (id int PRIMARY KEY, name text, amount numeric(12, 2), placed timestamp);
      INSERT INTO history_${size} SELECT n, 'Customer ' || n, n / 7.0, '2026-01-01'::timestamp + n * INTERVAL '1 minute'
        FROM generate_series(1, ${differences}) n;
      CREATE TABLE history_${size}_copy (LIKE history_${size} INCLUDING ALL);
      INSERT INTO history_${size}_copy
        SELECT id, CASE id % 4 WHEN 1 THEN upper(name) ELSE name END, CASE id % 4 WHEN 1 THEN amount ELSE amount * 100 END, placed
        FROM history_${size} WHERE id % 4 > 0`);
  }
}

/** Copies are numbered `from` to `to`, and go to the entities in turn. Each is an hour older than the one before. */
async function copyRun(
  store: pg.Client,
  id: string,
  entities: string[],
  from: number,
  to: number,
): Promise<void> {
  const copies = `generate_series(${from}, ${to}) n`;
  const renamed = (old: string): string => `md5(${old} || n)::uuid::text`;
  const runId = renamed(`'${id}'`);
  const entityId = `(ARRAY['${entities.join("', '")}'])[n % ${entities.length} + 1]`;
  const earlier = (column: string): string => `"${column}" - n * INTERVAL '1 hour'`;
  await store.query(`
    INSERT INTO "Run" SELECT copy.* FROM "Run" r, ${copies}, jsonb_populate_record(r, jsonb_build_object(
      'id', ${runId}, 'entityId', ${entityId}, 'startedAt', ${earlier('startedAt')}, 'endedAt', ${earlier('endedAt')})) copy
    WHERE r.id = '${id}';
    INSERT INTO "RunHistory" SELECT copy.* FROM "RunHistory" h, ${copies}, jsonb_populate_record(h, jsonb_build_object(
      'runId', ${runId}, 'entityId', ${entityId}, 'startedAt', ${earlier('startedAt')})) copy
    WHERE h."runId" = '${id}';
    INSERT INTO "Difference" (id, "runId", slice, section, number, size, page, type, columns, line)
    SELECT left(${runId}, -8) || right(id, 8), ${runId}, slice, section, number, size, page, type, columns, line
    FROM "Difference", ${copies} WHERE "runId" = '${id}' ORDER BY n, section, number;
    INSERT INTO "DifferencePage" ("runId", first, slice, lines)
    SELECT ${runId}, first, slice, lines FROM "DifferencePage", ${copies} WHERE "runId" = '${id}';
    INSERT INTO "DifferenceGroup" ("runId", index, kind, body, columns, found, members)
    SELECT ${runId}, index, kind, body, columns, found, members FROM "DifferenceGroup", ${copies} WHERE "runId" = '${id}'`);
}

export async function seedHistory(call: Call, store: pg.Client, url: string): Promise<Seeded> {
  const add = async (path: string, body: object): Promise<string> => String((await call(path, body)).id);
  // A new store would keep the differences of only each entity's last runs.
  await store.query('UPDATE "Retention" SET "differenceRuns" = NULL');
  const pipelineId = await add('/api/pipelines', {
    name: 'History',
    sourceConnectionId: await add('/api/connections', { name: 'Source', url }),
    targetConnectionId: await add('/api/connections', { name: 'Target', url }),
  });

  async function seed(size: Size, others = 0): Promise<Seeded['runs'][Size]> {
    const { differences, runs } = SIZES[size];
    const addEntity = (): Promise<string> =>
      add(`/api/pipelines/${pipelineId}/entities`, {
        sourceTable: `history_${size}`,
        targetTable: `history_${size}_copy`,
      });
    const entityId = await addEntity();
    // Half of the runs stay with the first entity.
    const entities = [entityId];
    for (let count = 0; count < others; count++) entities.push(await addEntity(), entityId);
    const jobId = String((await call('/data-comparison/runs', { pipelineId, entityId })).jobId);
    while (!(await call(`/data-comparison/runs/${jobId}`)).endedAt) await setTimeout(200);
    const step = ROWS_PER_COPY / differences;
    for (let from = 1; from < runs; from += step)
      await copyRun(store, jobId, entities, from, Math.min(from + step, runs) - 1);
    return { jobId, entityId };
  }
  const runs = { few: await seed('few', ENTITIES - 3), usual: await seed('usual'), most: await seed('most') };
  return { pipelineId, runs };
}
