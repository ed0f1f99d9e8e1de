import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { createDatabase, dropDatabases, series, type TestDatabase } from '../../support/databases';
import { type Api, startCli, type Started, startSite, until, whenPrinted } from '../../support/site';
import { ALL_LEVELS, runWorkflow, submitWorkflow, workflowWhen } from '../../support/workflow-levels';

const ROWPROOF_SECRET = 'one secret for the site and its workers';
let site, admin: Api, pipeline, store: TestDatabase, target: TestDatabase;
const workers: Started[] = [];

async function addWorker(settings: string) {
  const path = join(site.dataDirectory, `worker-${workers.length}.toml`);
  writeFileSync(path, `store = "${store.url}"\n${settings}`);
  const worker = startCli(['worker', '--config', path], { ROWPROOF_SECRET });
  workers.push(worker);
  await whenPrinted(worker, /ready/);
  return worker;
}

const items = { fullyQualifiedName: 'items', targetPartitionSizeRows: 10 };
/** The metrics of the second partition wait for as long as the test holds the gate. */
const gated = {
  tables: [
    {
      ...items,
      validationCustomNormalizationRules: [{ column: 'label', targetExpression: 'gated(id, label)' }],
    },
  ],
};
const closeGate = () => target.run('SELECT pg_advisory_lock(1)');
const waiting = () =>
  target.value(
    "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database())",
  );
const atGate = (count: string) => until('the gate', async () => (await waiting()) === count);
const openGate = () => target.run('SELECT pg_advisory_unlock_all()');
const control = (id: string, action: string) => admin.ok('POST', `/api/workflows/${id}/${action}`);

beforeAll(async () => {
  const table = (engine) => [
    'CREATE TABLE items (id int PRIMARY KEY, label varchar(9))',
    `INSERT INTO items ${series(engine, 40, "n, 'x'")}`,
  ];
  store = await createDatabase('postgresql');
  target = await createDatabase('postgresql', [
    ...table('postgresql'),
    `CREATE FUNCTION gated(id int, label text) RETURNS text LANGUAGE plpgsql AS $$ BEGIN
       IF id = 15 THEN PERFORM pg_advisory_xact_lock_shared(1); END IF;
       IF label = 'bad' THEN RAISE 'a bad label'; END IF;
       RETURN label;
     END $$`,
  ]);
  site = await startSite({
    flags: ['--no-demo', '--no-worker'],
    env: { DATABASE_URL: store.url, ROWPROOF_SECRET },
  });
  ({ admin } = site);
  pipeline = await admin.addPipeline(await createDatabase('mysql', table('mysql')), target);
  await addWorker('concurrency = 1');
});
afterEach(() => openGate().then(() => target.run("UPDATE items SET label = 'x'")));
afterAll(async () => {
  await Promise.all(workers.map(({ child, exited }) => child.kill() && exited));
  await site.stop().then(dropDatabases);
});

test('a paused workflow finishes the partition under way, and goes on when it is resumed', async () => {
  await closeGate();
  const id = await submitWorkflow(admin, pipeline, gated);
  await atGate('1');
  await control(id, 'pause');
  await openGate();
  // The one lane is free for another workflow only after it has passed over the paused one's jobs.
  await runWorkflow(admin, pipeline, { tables: [items] });
  const paused = await admin.ok('GET', `/api/workflows/${id}`);
  expect(paused).toMatchObject({
    status: 'RUNNING',
    paused: true,
    tables: [{ overall: 'NOT_VALIDATED', metrics: 'NOT_VALIDATED', partitions: { validated: 2 } }],
  });
  expect((await admin.send('DELETE', `/api/workflows/${id}`)).status).toBe(409);
  await control(id, 'resume');
  expect(await workflowWhen(admin, id)).toMatchObject({
    status: 'COMPLETED',
    tables: [{ overall: 'SUCCESS', partitions: { validated: 4 } }],
  });
});

test('a cancelled workflow stops its query and is no pass, until a re-run validates the rest', async () => {
  await closeGate();
  const id = await submitWorkflow(admin, pipeline, gated);
  await atGate('1');
  expect(await control(id, 'cancel')).toMatchObject({
    status: 'CANCELLED',
    tables: [{ overall: 'FAILURE', errorCode: 'CANCELLED' }],
  });
  await atGate('0');
  await openGate();
  await control(id, 'rerun');
  expect(await workflowWhen(admin, id)).toMatchObject({
    status: 'COMPLETED',
    tables: [{ overall: 'SUCCESS', error: null }],
  });
});

test('errors are kept apart from mismatches, in the views too, and a re-run takes only what failed', async () => {
  await target.run("UPDATE items SET label = CASE id WHEN 25 THEN 'bad' ELSE 'y' END WHERE id IN (25, 35)");
  const { id, tables } = await runWorkflow(admin, pipeline, { ...ALL_LEVELS, ...gated });
  expect(tables).toMatchObject([
    {
      rows: 'FAILURE',
      error: expect.stringMatching(/^1 of 4 partitions.*a bad label/),
      partitions: { validated: 3 },
    },
  ]);

  const view = (name: string, columns: string, condition = 'true') =>
    store.rows(`SELECT ${columns} FROM workflow_${name} WHERE workflow_id = '${id}' AND ${condition}`);
  expect(await view('runs', 'status')).toEqual([['FAILED']]);
  expect(await view('tables', 'table_name, schema_result, overall, failed_rows')).toEqual([
    ['items', 'SUCCESS', 'FAILURE', '1'],
  ]);
  expect(await view('errors', 'partition, error_code')).toEqual([['2', 'QUERY_FAILED']]);
  expect(await view('partitions', 'state, source_rows', 'partition = 0')).toEqual([['VALIDATED', '10']]);
  expect(await view('schema_results', 'source_value', "criterion = 'ROW_COUNT'")).toEqual([['40']]);
  expect(
    await view('metric_results', 'partition, target_value', "metric = 'max' AND result = 'FAILURE'"),
  ).toEqual([['3', 'y']]);
  expect(
    await view('row_results', "result, row_key ->> 'id', column_name, source_value, target_value"),
  ).toEqual([['MISMATCH', '35', 'label', 'x', 'y']]);

  // The partition that passed is now wrong, and a re-run does not look at it.
  await target.run("UPDATE items SET label = CASE id WHEN 5 THEN 'y' ELSE 'x' END");
  await control(id, 'rerun');
  expect(await workflowWhen(admin, id)).toMatchObject({
    status: 'COMPLETED',
    tables: [{ rows: 'SUCCESS', failedRows: 0, runId: null }],
  });
  expect((await admin.send('POST', `/api/workflows/${id}/rerun`)).status).toBe(409);
  await admin.ok('DELETE', `/api/workflows/${id}`);
  expect(await view('partitions', 'state')).toEqual([]);
});

test('a table that is loaded anew between two partitions has no verdict, and a re-run validates all of it', async () => {
  await target.run("UPDATE items SET label = 'y' WHERE id = 1");
  await closeGate();
  const id = await submitWorkflow(admin, pipeline, { ...ALL_LEVELS, ...gated });
  await atGate('1');
  await control(id, 'pause');
  await openGate();
  await workflowWhen(admin, id, ({ tables }) => tables[0].partitions.validated === 2);
  // Only the partition that has passed is wrong.
  await target.run(
    'TRUNCATE items',
    `INSERT INTO items ${series('postgresql', 40, "n, CASE n WHEN 15 THEN 'y' ELSE 'x' END")}`,
  );
  await control(id, 'resume');
  const { status, tables } = await workflowWhen(admin, id);
  expect([status, ...tables]).toMatchObject(['FAILED', { overall: 'FAILURE', errorCode: 'TABLE_CHANGED' }]);
  expect(await admin.finished(tables[0].runId)).toMatchObject({
    status: 'FAILED',
    errorCode: 'TABLE_CHANGED',
  });

  await control(id, 'rerun');
  expect((await workflowWhen(admin, id)).tables).toMatchObject([
    { rows: 'FAILURE', failedRows: 1, error: null },
  ]);
});

test('a table that uses up its time has no verdict, and its query is stopped', async () => {
  await closeGate();
  const validationConfiguration = { maxRuntimeSeconds: 2 };
  const { status, tables } = await runWorkflow(admin, pipeline, { ...gated, validationConfiguration });
  expect([status, ...tables]).toMatchObject([
    'FAILED',
    { overall: 'FAILURE', metrics: 'NOT_VALIDATED', errorCode: 'QUERY_TIMEOUT' },
  ]);
  // The time is the table's, so none is left for the partitions after the one that waited.
  expect(tables[0].partitions.validated).toBeLessThan(2);
  await atGate('0');
});

test('only a worker with its affinity takes a workflow, and another goes on when that one stops', async () => {
  await closeGate();
  const id = await submitWorkflow(admin, pipeline, { ...gated, affinity: 'east' });
  await runWorkflow(admin, pipeline, { tables: [items] });
  expect((await admin.ok('GET', `/api/workflows/${id}`)).status).toBe('PENDING');

  const first = await addWorker('affinity = "east"');
  await atGate('1');
  first.child.kill();
  await Promise.all([first.exited, atGate('0')]);
  await openGate();
  await addWorker('[application]\naffinity = "east"\nmax_parallel_tasks = 2');
  expect(await workflowWhen(admin, id)).toMatchObject({
    status: 'COMPLETED',
    tables: [{ partitions: { validated: 4 } }],
  });
});
