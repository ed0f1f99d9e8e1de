import pg from 'pg';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { type Pooler, startPgbouncer } from '../../../scripts/servers/pgbouncer';
import { createDatabase, dropDatabases, series, type TestDatabase } from '../../support/databases';
import { addJob, runJob } from '../../support/scheduler';
import { borrowSite } from '../../support/shared-site';
import { type Api, until } from '../../support/site';
import { runWorkflow } from '../../support/workflow-levels';

/** A slice of these rows is more than the sockets on its way can hold. */
const WIDE_ROWS = 3000;
const STATE = `SELECT (SELECT json_object_agg(name, setting) FROM pg_settings) AS settings,
  (SELECT count(*) FROM pg_prepared_statements) AS prepared,
  (SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'advisory') AS locks`;

let site;
let api: Api;
let database: TestDatabase;

beforeAll(async () => {
  const items = '(id int PRIMARY KEY, at timestamptz, day date, ratio float8)';
  const rows = series('postgresql', 50, "n, '2026-03-04 05:06:07+00', '2026-03-04', n / 7.0::float8");
  database = await createDatabase('postgresql', [
    'CREATE SCHEMA old',
    'CREATE SCHEMA new',
    ...['old', 'new'].flatMap((schema) => [
      `CREATE TABLE ${schema}.items ${items}`,
      `INSERT INTO ${schema}.items ${rows}`,
      `CREATE TABLE ${schema}.few (id int PRIMARY KEY)`,
      `INSERT INTO ${schema}.few VALUES (1)`,
      `CREATE TABLE ${schema}.wide (id int PRIMARY KEY, filler text)`,
      `INSERT INTO ${schema}.wide ${series('postgresql', WIDE_ROWS, "n, n || repeat('x', 12000)")}`,
    ]),
    "UPDATE new.wide SET filler = 'other' WHERE id IN (900, 2900)",
    'DELETE FROM new.items WHERE id = 1',
    "UPDATE new.items SET day = '2026-04-03' WHERE id = 2",
    'INSERT INTO new.items (id) VALUES (51)',
    'ANALYZE',
  ]);
  // Under these, a statement that lacked our settings would misread its values.
  for (const setting of ["DateStyle = 'SQL, DMY'", "TimeZone = 'Asia/Tokyo'", 'extra_float_digits = -5'])
    await database.run(`ALTER DATABASE ${database.name} SET ${setting}`);
  site = await borrowSite('postgresql');
  api = site.admin;
});
afterAll(async () => {
  await site.stop();
  await dropDatabases();
});

describe.each([1, 2])('a source and a target that share a pool of %i', (backends) => {
  let pooler: Pooler;
  let strangers: pg.Client[];
  let found: unknown[];
  let pipeline, items, wide;

  /** What other clients find on each backend. Their open transactions make sure that they get one each. */
  async function backendStates() {
    for (const stranger of strangers) await stranger.query('BEGIN');
    const states = await Promise.all(strangers.map(async (stranger) => (await stranger.query(STATE)).rows));
    for (const stranger of strangers) await stranger.query('COMMIT');
    return states;
  }
  const sleepers = async (seconds: number) =>
    database.value(
      `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep' AND query LIKE '%pg_sleep(${seconds})%'`,
    );
  const query = (sql: string) =>
    api.send('POST', `/api/connections/${pipeline.sourceConnectionId}/query`, { sql });

  beforeAll(async () => {
    pooler = await startPgbouncer(database.url, backends);
    strangers = Array.from({ length: backends }, () => new pg.Client(pooler.url));
    for (const stranger of strangers) await stranger.connect();
    found = await backendStates();
    pipeline = await api.addPipeline(
      { url: `${pooler.url}?schema=old` },
      { url: `${pooler.url}?schema=new` },
      `Pool of ${backends}`,
    );
    items = await api.addEntity(pipeline);
    wide = await api.addEntity(pipeline, { sourceTable: 'wide' });
  });
  afterEach(async () => expect(await backendStates()).toEqual(found));
  afterAll(async () => {
    for (const stranger of strangers) await stranger.end();
    await pooler.stop();
  });

  test('pass the test of a connection', async () => {
    expect(await api.ok('POST', `/api/connections/${pipeline.targetConnectionId}/test`, {})).toMatchObject({
      tableCount: 6,
    });
  });

  test.each(['STREAM', 'DIGEST'])(
    'are compared by %s in more lanes than there are backends',
    async (strategy) => {
      const run = await api.validate({ ...wide, options: { strategy, parallelism: 4, fetchSize: 50 } });
      expect(run).toMatchObject({
        status: 'COMPLETED_WITH_WARNINGS',
        strategyUsed: strategy,
        sourceRowsCount: WIDE_ROWS,
        totalDifferences: 2,
      });
      expect((await api.differences(run)).map(({ keyJson }) => JSON.parse(keyJson).id.value).sort()).toEqual([
        '2900',
        '900',
      ]);
    },
  );

  test('are reconciled, and that is undone', async () => {
    const rowsOf = (schema: string) => database.rows(`SELECT * FROM ${schema}.items ORDER BY id`);
    const before = await rowsOf('new');
    const run = await api.validate(items);
    expect(run.totalDifferences).toBe(3);
    const { body } = await api.reconcile(run);
    expect(await rowsOf('new')).toEqual(await rowsOf('old'));
    expect(
      await api.ok('POST', `/data-comparison/reconciliations/${body.reconciliationId}/undo`),
    ).toMatchObject({ restoredCount: 3 });
    expect(await rowsOf('new')).toEqual(before);
  });

  test('skip a locked row, and land the others', async () => {
    const run = await api.validate(items);
    await database.run('BEGIN', 'SELECT FROM new.items WHERE id = 2 FOR UPDATE');
    const { body } = await api.reconcile(run).finally(() => database.run('ROLLBACK'));
    expect(body.skipped).toMatchObject([{ reason: expect.stringContaining('lock') }]);
    expect(
      await api.ok('POST', `/data-comparison/reconciliations/${body.reconciliationId}/undo`),
    ).toMatchObject({ restoredCount: 2 });
  });

  test('are reconciled by a schedule, after its settling time', async () => {
    const { entityId } = await api.addEntity(pipeline, { sourceTable: 'few' });
    await database.run('DELETE FROM new.few');
    const action = { task_type: 'entity_validate', pipeline_id: pipeline.id, entity_ids: [entityId] };
    await runJob(api, await addJob(api, { ...action, validation_reconcile: true, settle_seconds: 1 }));
    await until('the row', async () => (await database.value('SELECT count(*) FROM new.few')) === '1');
  });

  test('go through a workflow', async () => {
    const { tables } = await runWorkflow(api, pipeline, {
      validationConfiguration: { rowValidation: true },
      tables: [{ fullyQualifiedName: 'items' }],
    });
    expect(tables).toMatchObject([{ schema: 'SUCCESS', rows: 'FAILURE' }]);
  });

  test('have rules checked', async () => {
    const app = await api.ok('POST', '/api/apps', {
      name: `Pool of ${backends}`,
      connectionId: pipeline.targetConnectionId,
    });
    const dataset = await api.ok('POST', `/api/apps/${app.id}/datasets`, {
      technicalId: 'stock',
      table: 'items',
    });
    await api.ok('POST', `/api/datasets/${dataset.id}/rules`, { checkType: 'required', column: 'day' });
    expect(await api.ok('GET', `/api/datasets/${dataset.id}/rows?failingOnly=true`)).toMatchObject({
      failingRows: 1,
    });
  });

  test("keep nothing of the console's queries, even of one that fails, and let none write", async () => {
    const { body } = await query(
      "SELECT day, at, current_setting('jit'), current_setting('transaction_read_only'), set_config('work_mem', '1GB', false) FROM items WHERE id = 1",
    );
    expect(body).toEqual(
      expect.objectContaining({ rows: [['2026-03-04', '2026-03-04 05:06:07+00', 'off', 'on', '1GB']] }),
    );
    expect((await query('SELECT 1 / (id - 2) FROM items')).text).toContain('division by zero');
    expect((await query('PREPARE kept AS SELECT 1')).status).toBe(400);
  });

  test('keep no lock that a WHERE condition took', async () => {
    const run = await api.validate({
      ...items,
      queryOptions: { whereConditionSource: 'pg_try_advisory_lock_shared(7)' },
    });
    expect(run.sourceRowsCount).toBe(50);
  });

  test("cancel their own query, and not a stranger's", async () => {
    const [stranger] = strangers;
    const slow = { ...items, queryOptions: { whereConditionSource: 'pg_sleep(600) IS NULL' } };
    const cancel = async (jobId: string) => api.ok('POST', `/data-comparison/runs/${jobId}/cancel`);
    const jobId = await api.start(slow);
    await until('our query', async () => (await sleepers(600)) === '1');
    // With one backend it waits in the pool's queue, and runs as soon as ours is gone.
    await database.run('SELECT pg_advisory_lock(1)');
    const waiting = stranger.query('SELECT pg_advisory_xact_lock(1), 1 AS done');
    await cancel(jobId);
    await until('the end of our query', async () => (await sleepers(600)) === '0');

    // Now the stranger has the backend, and with a pool of one it is we who wait.
    const second = await api.start(slow);
    await api.runWhen(second, ({ status }) => status === 'RUNNING');
    await cancel(second);
    await until('the end of our query', async () => (await sleepers(600)) === '0');
    await database.run('SELECT pg_advisory_unlock(1)');
    expect((await waiting).rows).toMatchObject([{ done: 1 }]);
  });
});
