/** What a reconciliation leaves alone: rows that nobody chose, rows that are on their way, and all that follows a cancel. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createCollections, dropCollections } from '../../support/collections';
import { createDatabase, type TestDatabase } from '../../support/databases';
import { dump } from '../../support/dump';
import { pairOf } from '../../support/engine';
import {
  clearUp,
  createPair,
  expectSound,
  lockItems,
  MANY_FIXES,
  privateServer,
  sessionsOn,
} from '../../support/faults';
import { childrenOf } from '../../support/processes';
import { addJob, addTables, damage, firingsWhen, QUICK_POLLS, runJob } from '../../support/scheduler';
import { type Api, runCli, SHORT_LEASE, startSite, until } from '../../support/site';

const JOBS = '/data-comparison/reconciliations';
const CHANGED = /changed on the source or the target during the settling time/;
/** Longer than any test may take. A test ends it by moving the stored time. */
const LONG = { validation_reconcile: true, settle_seconds: 3600 };

let site: Awaited<ReturnType<typeof startSite>>;
let api: Api;
let store: TestDatabase;

beforeAll(async () => {
  store = await createDatabase('postgresql');
  site = await startSite({ env: { DATABASE_URL: store.url, ...QUICK_POLLS, ...SHORT_LEASE } });
  api = site.admin;
});
afterAll(async () => {
  await site.stop();
  await Promise.all([clearUp(), dropCollections()]);
});

function jobWhen(entityId: string, reached: (job) => unknown) {
  return until('the reconciliation', async () => {
    const [job] = (await api.ok('GET', `${JOBS}?entityId=${entityId}`)).items;
    return job && reached(job) && job;
  });
}

const settling = (entityId: string) => jobWhen(entityId, (job) => job.settlesAt && job.status === 'PENDING');
const cancel = ({ id }, through = api) => through.ok('POST', `${JOBS}/${id}/cancel`);

/** Brings a settling job's next look forward, and with `last` the end of its time too. */
async function looked({ id }, last = false) {
  const stored = `FROM "Reconciliation" WHERE id = '${id}'`;
  await until('its pause', async () => (await store.value(`SELECT status ${stored}`)) === 'PENDING');
  const job = `FROM "QueuedJob" WHERE "subjectId" = '${id}'`;
  const claims = await store.value(`SELECT claims ${job}`);
  if (last) await store.run(`UPDATE "Reconciliation" SET "settlesAt" = now() WHERE id = '${id}'`);
  await store.run(
    `UPDATE "QueuedJob" SET "dueAt" = now() WHERE "subjectId" = '${id}' AND "workerId" IS NULL`,
  );
  await until(
    'the end of its look',
    async () =>
      (await store.rows(`SELECT ${job} AND (claims = ${claims} OR "workerId" IS NOT NULL)`)).length === 0,
  );
}

describe.concurrent('a selection', () => {
  test('is never all unless it says so, and does not grow by an undo', async () => {
    const { pipeline, ids, target } = await addTables(api, { items: damage('items') });
    const run = await api.validate({ pipelineId: pipeline.id, entityId: ids.items });
    const [before, [{ id }]] = [await dump(target), await api.differences(run)];
    for (const request of [
      {},
      { differenceIds: [] },
      { differenceIds: [], reconcileAll: true },
      { differenceTypes: ['MISSING_IN_SOURCE'] },
      { reconcileAll: true, differenceTypes: [] },
      { differenceIds: [id], exceptIds: [id] },
      { column: 'v' },
      { differenceIds: [id], column: 'v' },
      { differenceIds: [id], recurrence: 'NEW' },
      { reconcileAll: true, column: '' },
      { reconcileAll: true, cause: null },
    ])
      expect((await api.reconcile(run, request)).status, JSON.stringify(request)).toBe(400);
    const params = {
      name: 'reconcile_data_comparison_differences',
      arguments: { job_id: run.jobId, difference_ids: [] },
    };
    const called = await api.ok('POST', '/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/call', params });
    expect(called.result.isError).toBe(true);

    const { body } = await api.reconcile(run, { differenceIds: [id] });
    await api.ok('POST', `${JOBS}/${body.id}/undo`);
    expect((await api.reconcile(run, { reconcileAll: true, atMost: 5 })).body.error.code).toBe('CONFLICT');
    expect(await dump(target)).toEqual(before);
  });

  test('takes the rows that the list shows under the same filters, and no other', async () => {
    const { pipeline, ids, source, target } = await addTables(api, { items: [] });
    const rows = (v) => `INSERT INTO items SELECT n, ${v} FROM generate_series(11, 70) n`;
    await source.run(rows('n'));
    await target.run(rows('CASE WHEN n <= 30 THEN n * 100 WHEN n > 50 THEN n END'));
    await target.run('DELETE FROM items WHERE id = 2');
    const run = await api.validate({ pipelineId: pipeline.id, entityId: ids.items });
    const { items: causes } = await api.ok('GET', `/data-comparison/runs/${run.jobId}/causes`);
    const reconcile = (filter) => api.reconcile(run, { reconcileAll: true, ...filter });

    expect((await reconcile({ group: '999' })).status).toBe(404);
    for (const filter of [{ column: 'other' }, { cause: 'TIME_SHIFT' }, { recurrence: 'BACK' }])
      expect((await reconcile(filter)).body).toMatchObject({ selectedCount: 0, updatedCount: 0 });
    const group = causes.find(({ cause }) => cause === 'SCALED').id;
    for (const [filter, count] of [
      [{ group, exceptIds: [(await api.differences(run, `?group=${group}`))[0].id] }, 19],
      [{ cause: 'SCALED', column: 'v', atMost: 1 }, 1],
      [{ column: 'v' }, 20],
    ] as const) {
      const counts = { selectedCount: count, updatedCount: count, insertedCount: 0 };
      expect((await reconcile(filter)).body).toMatchObject(counts);
    }
    expect(await api.differences(run)).toMatchObject([{ differenceType: 'MISSING_IN_TARGET' }]);
  });
});

test('a run is not reconciled by a mapping, key or filter that its entity no longer has, and undo still works', async () => {
  const { pipeline, ids, target } = await addTables(api, { items: damage('items') });
  const run = await api.validate({ pipelineId: pipeline.id, entityId: ids.items });
  const edit = (fields) => api.ok('PATCH', `/api/pipelines/${pipeline.id}/entities/${ids.items}`, fields);
  const before = await dump(target);
  const { body: fix } = await api.reconcile(run, { reconcileAll: true, differenceTypes: ['ROW_MISMATCH'] });
  const path = `/data-comparison/runs/${run.jobId}`;
  const waiting = await api.ok('POST', `${path}/reconciliations`, {
    reconcileAll: true,
    settleSeconds: 3600,
  });
  await settling(ids.items);

  const refusal = expect.stringContaining('have changed since this run');
  const original = { columnMapping: {}, key: [], filter: null };
  const filter = { clauses: [{ column: 'v', operation: 'Less', value: 3 }] };
  for (const change of [{ key: ['v'] }, { filter }, { columnMapping: { v: null } }]) {
    await edit({ ...original, ...change });
    for (const { status, body } of [
      await api.reconcile(run),
      await api.send('GET', `${path}/export?format=sql`),
    ])
      expect([status, body.error.message]).toEqual([409, refusal]);
  }
  await looked(waiting, true);
  expect(await api.ok('GET', `${JOBS}/${waiting.id}`)).toMatchObject({
    status: 'FAILED',
    errorMessage: refusal,
  });
  expect((await api.ok('POST', `${JOBS}/${fix.id}/undo`)).restoredCount).toBe(3);
  expect(await dump(target)).toEqual(before);
  await edit(original);
  expect((await api.reconcile(run)).body.updatedCount).toBe(3);
});

describe('more than fits in a batch', () => {
  async function runOf(source: string[], target: string[]) {
    const pair = await pairOf(source, target, ['postgresql', 'postgresql']);
    const entity = await api.addEntity(await api.addPipeline(pair.source, pair.target));
    const sums = (side) => pair[side].rows('SELECT count(*), sum(hashtext(t::text)) FROM items t');
    return { ...pair, sums, run: await api.validate(entity) };
  }
  const rows = (from, to, values) =>
    `INSERT INTO items SELECT n, ${values} FROM generate_series(${from}, ${to}) n`;
  const undo = ({ id }) => api.ok('POST', `${JOBS}/${id}/undo`);

  test('is reconciled deletes first, with its cycles, and is undone', async () => {
    const table = 'CREATE TABLE items (id int PRIMARY KEY, code int NOT NULL UNIQUE)';
    const { run, sums, target } = await runOf(
      [table, rows(1, 3000, 'n'), rows(3001, 3100, 'n')],
      [
        table,
        rows(3001, 3100, '6101 - n'),
        rows(5001, 8000, 'n - 5000'),
        'CREATE TABLE seen (at serial, kind text)',
        'CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO seen (kind) VALUES (TG_OP); RETURN NULL; END $$',
        'CREATE TRIGGER note AFTER INSERT OR DELETE ON items EXECUTE FUNCTION note()',
      ],
    );
    const before = await sums('target');
    expect((await api.reconcile(run)).body.error.code).toBe('MASS_DELETE_REFUSED');
    const { body } = await api.reconcile(run, { reconcileAll: true, allowMassDelete: true, atMost: 6100 });
    expect(body).toMatchObject({
      insertedCount: 3000,
      updatedCount: 100,
      deletedCount: 3000,
      skippedCount: 0,
    });
    expect(await sums('target')).toEqual(await sums('source'));
    expect(await target.value("SELECT string_agg(kind, ' ' ORDER BY at) FROM seen")).toMatch(
      /^(DELETE )+(INSERT ?)+$/,
    );
    expect(await undo(body)).toMatchObject({ selectedCount: 6100, restoredCount: 6100 });
    expect(await sums('target')).toEqual(before);
  });

  test('counts every row that it skips, and lists the first', async () => {
    const table = 'CREATE TABLE items (id int PRIMARY KEY, v int)';
    const { run, target } = await runOf([table, rows(1, 10_050, 'n')], [table]);
    const { body } = await api.reconcile(run);
    await target.run('UPDATE items SET v = 0 WHERE id > 20');
    const undone = await undo(body);
    expect([undone.restoredCount, undone.skippedCount, undone.skipped.length]).toEqual([20, 10_030, 10_000]);
    await target.run('UPDATE items SET v = id');
    expect(await undo(body)).toMatchObject({ selectedCount: 10_030, restoredCount: 10_030 });
  });

  test('is written and undone in smaller batches when its rows are wide', async () => {
    const each = (text) => Array.from({ length: 1000 }, (_, index) => text(index)).join();
    const table = `CREATE TABLE items (id int PRIMARY KEY, ${each((index) => `c${index} int`)})`;
    const { run, sums } = await runOf(
      [
        table,
        rows(
          1,
          130,
          each(() => 'n'),
        ),
      ],
      [
        table,
        rows(
          1,
          130,
          each(() => '0'),
        ),
      ],
    );
    const before = await sums('target');
    const { body } = await api.reconcile(run);
    expect(await sums('target')).toEqual(await sums('source'));
    const undone = await undo(body);
    expect(await sums('target')).toEqual(before);
    for (const { id } of [body, undone]) {
      const largest = await store.value(
        `SELECT max(updated) FROM "WriteBatch" WHERE "reconciliationId" = '${id}'`,
      );
      expect(Number(largest)).toBeLessThan(65);
    }
  });

  test('fixes a row once, though a fix of some columns makes it a type that comes later', async () => {
    const table = 'CREATE TABLE items (id int PRIMARY KEY, v int, w int)';
    const { run, source } = await runOf([table, rows(9001, 9001, '1, 1')], [table, rows(1, 9001, '0, 0')]);
    await source.run(rows(1, 9000, '1, 1'));
    expect((await api.reconcile(run, { reconcileAll: true, columns: ['v'] })).body).toMatchObject({
      updatedCount: 9001,
      skippedCount: 0,
      resolvedCount: 0,
    });
  });
});

describe.concurrent('the settling time', () => {
  test('is 60 seconds unless set, and is not waited when nothing differs', async () => {
    const { action } = await addTables(api, { items: [] });
    const job = await addJob(api, action(['items'], { validation_reconcile: true }));
    expect(job.settle_seconds).toBe(60);
    for (const settle_seconds of [-1, 0.5, 3601, null])
      expect((await api.send('PATCH', `/api/jobs/${job.id}`, { settle_seconds })).status).toBe(400);
    await api.ok('PATCH', `/api/jobs/${job.id}`, LONG);
    expect((await api.ok('PATCH', `/api/jobs/${job.id}`, { name: 'Kept' })).settle_seconds).toBe(3600);
    expect((await runJob(api, job)).status).toBe('completed');
  });

  test('leaves the rows that a subscription has yet to bring, and its replication goes on', async () => {
    const server = await privateServer('postgresql');
    const table = 'CREATE TABLE items (id int PRIMARY KEY, v int)';
    const source = await createDatabase('postgresql', [table], { server: server.url });
    await source.run(
      'ALTER SYSTEM SET wal_level = logical',
      "ALTER SYSTEM SET wal_retrieve_retry_interval = '100ms'",
    );
    await server.restart(source);
    const rows = 'INSERT INTO items VALUES (1, 1), (2, 2)';
    await source.run(
      rows,
      'INSERT INTO items VALUES (3, 3)',
      'CREATE PUBLICATION feed FOR TABLE items',
      "SELECT pg_create_logical_replication_slot('feed', 'pgoutput')",
    );
    const subscription = `CREATE SUBSCRIPTION feed CONNECTION '${source.url}' PUBLICATION feed WITH (create_slot = false, copy_data = false, enabled = false)`;
    const target = await createDatabase('postgresql', [table, rows, subscription], { server: server.url });
    try {
      // Row 3 is lost for good. These three are only late.
      await source.run(
        'INSERT INTO items VALUES (4, 4)',
        'UPDATE items SET v = 9 WHERE id = 1',
        'DELETE FROM items WHERE id = 2',
      );
      const { pipelineId, entityId } = await api.addEntity(await api.addPipeline(source, target));
      const request = { entity_ids: [entityId], ...LONG, allow_replica_target: true };
      const answer = api.ok('POST', `/api/pipelines/${pipelineId}/validate`, request);
      const job = await settling(entityId);
      await target.run('ALTER SUBSCRIPTION feed ENABLE');
      const arrives = (id: number) =>
        until(`row ${id}`, async () => (await target.rows(`SELECT FROM items WHERE id = ${id}`)).length);
      await source.run('INSERT INTO items VALUES (5, 5)');
      await arrives(5);
      await looked(job, true);
      expect(await answer).toEqual({
        success: true,
        message: expect.stringMatching(/inserted 1, updated 0 and deleted 0 row\(s\)\. 3 difference/),
      });
      await source.run('INSERT INTO items VALUES (6, 6)');
      await arrives(6);
      expect(await dump(target)).toEqual(await dump(source));
    } finally {
      await target.run('DROP SUBSCRIPTION feed');
    }
  });

  test('skips a row that changed on either side, even back again, and holds up no other firing', async () => {
    const { action, ids, source, target } = await addTables(api, { items: damage('items'), other: [] });
    const flow = await api.ok('POST', '/api/triggers', { name: 'Mend', events: [action(['items'], LONG)] });
    const before = await dump(target);
    await api.ok('POST', `/api/triggers/${flow.id}/run`);
    const job = await settling(ids.items);
    expect((await runJob(api, await addJob(api, action(['other'], LONG)))).status).toBe('completed');
    expect(await dump(target)).toEqual(before);

    await source.run('UPDATE items SET v = 0 WHERE id = 2');
    await looked(job);
    await source.run('UPDATE items SET v = 2 WHERE id = 2', 'UPDATE items SET v = 10 WHERE id = 1');
    await target.run('UPDATE items SET v = 60 WHERE id = 6');
    await looked(job, true);
    const [{ status, message }] = await firingsWhen(api, flow, ([first]) => first?.ended_at, 'triggers');
    expect([status, message]).toEqual(['failed', expect.stringMatching(CHANGED)]);
    expect((await target.rows('SELECT id, v FROM items ORDER BY id')).join(' ')).toBe(
      '2,-2 3,3 4,4 5,5 6,60',
    );
  });

  test('ends as soon as nothing differs', async () => {
    const { action, ids, target } = await addTables(api, { items: ['DELETE FROM items WHERE id = 1'] });
    const fired = runJob(api, await addJob(api, action(['items'], LONG)));
    const job = await settling(ids.items);
    await target.run('INSERT INTO items VALUES (1, 1)');
    await looked(job);
    expect(await fired).toMatchObject({
      status: 'completed',
      message: expect.stringContaining('inserted 0'),
    });
  });

  test('takes back a write whose source row changes before the commit', async () => {
    const pair = await createPair(api, { rows: 2, every: 1 });
    const run = await api.validate(pair.entity);
    const held = pair.target.proxy.holdAnswerTo('UPDATE "');
    const answer = api.reconcile(run, { reconcileAll: true, settleSeconds: 1 });
    const release = await held;
    await pair.source.run('UPDATE items SET v = 7 WHERE id = 2');
    release();
    expect((await answer).body).toMatchObject({
      updatedCount: 1,
      skipped: [{ reason: expect.stringMatching(CHANGED) }],
    });
    expect(await pair.target.rows('SELECT v FROM items ORDER BY id')).toEqual([['1'], ['-2']]);
  });

  test('passes long values, and documents, that stand still', async () => {
    const long = 'x'.repeat(100_000);
    const source = await createDatabase('mysql', [
      'CREATE TABLE items (id int PRIMARY KEY, note mediumtext, price decimal(5, 2))',
      `INSERT INTO items VALUES (1, '${long}a', 1.5), (2, 'b', NULL)`,
    ]);
    const items = [
      { _id: 1, id: 1, note: `${long}b`, price: 1.5 },
      { _id: 3, id: 3, note: 'c' },
    ];
    const pipeline = await api.addPipeline(source, await createCollections({ items }));
    const run = await api.validate(await api.addEntity(pipeline, { sourceTable: 'items', key: ['id'] }));
    const { body } = await api.reconcile(run, { reconcileAll: true, settleSeconds: 1 });
    expect(body).toMatchObject({ insertedCount: 1, updatedCount: 1, deletedCount: 1, skipped: [] });
    expect(Date.parse(body.endedAt)).toBeGreaterThanOrEqual(Date.parse(body.settlesAt));
  });
});

describe.concurrent('a cancel', () => {
  test('ends a job that is in the queue, and fails the firing that started it', async () => {
    const { action, ids, target } = await addTables(api, { items: damage('items') });
    const before = await dump(target);
    const fired = runJob(api, await addJob(api, action(['items'], LONG)));
    const job = await settling(ids.items);
    const manager = await api.addUser('MANAGER');
    expect(await cancel(job, manager)).toMatchObject({ status: 'CANCELLED', undoable: false });
    expect(await fired).toMatchObject({ status: 'failed', message: expect.stringContaining('cancelled') });
    expect(await dump(target)).toEqual(before);
    expect((await api.ok('GET', '/api/audit?limit=1000')).items).toContainEqual(
      expect.objectContaining({ actor: manager.email, action: 'cancelReconciliation', subjectId: job.id }),
    );
  });

  test('stops a reconciliation and an undo after the present batch, and the undo can be finished', async () => {
    const pair = await createPair(api, { ...MANY_FIXES, rows: 5200 });
    async function cancelInFirstCommit(call: () => Promise<{ status: number; body }>) {
      const held = pair.target.proxy.holdAnswerTo('COMMIT');
      const answer = call();
      const release = await held;
      const job = await jobWhen(pair.entity.entityId, Boolean);
      const cancelled = cancel(job);
      const asked = `SELECT FROM "Reconciliation" WHERE '${job.id}' IN (id, "undoesId") AND "cancelledBy" IS NOT NULL AND "endedAt" IS NULL`;
      await until('the request', async () => (await store.rows(asked)).length);
      // A heartbeat that began after the request has read it.
      const lease = () =>
        store.value(
          `SELECT "dueAt" FROM "QueuedJob" WHERE "subjectId" IN (${asked.replace('SELECT', 'SELECT id')})`,
        );
      const seen = await lease();
      await until('a heartbeat', async () => (await lease()) !== seen);
      release();
      expect(await cancelled).toMatchObject({ undoable: true });
      return answer;
    }
    const fixed = () => pair.target.value('SELECT count(*) FROM items WHERE v = id');
    const run = await api.validate(pair.entity);
    expect(await cancelInFirstCommit(() => api.reconcile(run))).toMatchObject({
      status: 200,
      body: { status: 'CANCELLED', updatedCount: 2500, errorMessage: 'Cancelled by admin@example.com.' },
    });
    expect([await fixed(), (await api.finished(run.jobId)).totalDifferences]).toEqual(['2500', 2700]);

    const { body: rest } = await api.reconcile(run);
    expect(await cancel(rest)).toMatchObject({ status: 'COMPLETED', updatedCount: 2700 });
    expect(await cancelInFirstCommit(() => api.send('POST', `${JOBS}/${rest.id}/undo`))).toMatchObject({
      status: 200,
      body: { status: 'CANCELLED', restoredCount: 2500 },
    });
    expect(await fixed()).toBe('2700');
    await expectSound(api, pair);
  });

  test.each(['postgresql', 'mysql'] as const)('ends the wait for a locked table on %s', async (target) => {
    const pair = await createPair(api, { target });
    const run = await api.validate(pair.entity);
    const unlock = await lockItems(pair.target);
    const answer = api.reconcile(run);
    await until('the wait', async () => (await sessionsOn(pair.target, { waitingForLock: true })).length);
    await cancel(await jobWhen(pair.entity.entityId, Boolean));
    expect((await answer).body).toMatchObject({ status: 'CANCELLED', updatedCount: 0, undoable: false });
    await until('no session', async () => (await sessionsOn(pair.target)).length === 0);
    await unlock();
  });
});

test('a settling time outlives its worker, and a restore ends it and pauses whatever reconciles', async ({
  onTestFinished,
}) => {
  const { action, ids, target } = await addTables(api, { items: damage('items') });
  const [mend, report] = [action(['items'], LONG), action(['items'])];
  const job = await addJob(api, { ...mend, name: 'Mends' });
  const chained = await addJob(api, { ...report, name: 'Mends later', chained_events: [report, mend] });
  const harmless = await addJob(api, { ...report, name: 'Reports' });
  const flow = await api.ok('POST', '/api/triggers', { name: 'Mends on call', events: [report, mend] });
  await api.ok('POST', `/api/jobs/${job.id}/run`);
  const waiting = await settling(ids.items);

  const dataDirectory = mkdtempSync(join(tmpdir(), 'rowproof-restore-'));
  const file = join(dataDirectory, 'backup');
  await runCli(['backup', file, '--with-secret', '--data-dir', site.dataDirectory], {
    DATABASE_URL: store.url,
  });
  const env = { DATABASE_URL: (await createDatabase('postgresql')).url };
  const { stdout } = await runCli(['restore', file, '--data-dir', dataDirectory], env);
  for (const title of ['schedule "Mends"', 'schedule "Mends later"', 'trigger flow "Mends on call"'])
    expect(stdout).toContain(`Paused the ${title}, because it reconciles.`);
  expect(stdout).not.toContain('"Reports"');
  rmSync(file);
  const restored = await startSite({ env, dataDirectory, flags: ['--no-worker'] });
  onTestFinished(() => restored.stop());
  const read = (path: string) => restored.admin.ok('GET', path);
  for (const { id } of [job, chained])
    expect(await read(`/api/jobs/${id}`)).toMatchObject({ enabled: false, next_run: null, running: false });
  expect(await read(`/api/triggers/${flow.id}`)).toMatchObject({ enabled: false });
  expect(await read(`/api/jobs/${harmless.id}`)).toMatchObject({
    enabled: true,
    next_run: expect.any(String),
  });
  expect(await read(`${JOBS}/${waiting.id}`)).toMatchObject({ status: 'FAILED', errorCode: 'WORKER_LOST' });

  process.kill(childrenOf(site.started).find(({ command }) => command === 'worker').pid, 'SIGKILL');
  await looked(waiting, true);
  expect(await firingsWhen(api, job, ([first]) => first?.ended_at)).toMatchObject([{ status: 'completed' }]);
  expect(await target.value('SELECT sum(v) FROM items')).toBe('15');
});
