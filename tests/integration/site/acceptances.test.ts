import { afterAll, beforeAll, expect, test } from 'vitest';
import { createDatabase, dropDatabases, series } from '../../support/databases';
import { borrowSite } from '../../support/shared-site';
import { type Api, until } from '../../support/site';

let site, api: Api;

beforeAll(async () => {
  site = await borrowSite();
  api = site.admin;
});
afterAll(() => site.stop().then(dropDatabases));

async function damaged(...damage: string[]) {
  const create = (...more: string[]) =>
    createDatabase('postgresql', [
      'CREATE TABLE items (id bigint PRIMARY KEY, name text, v int)',
      `INSERT INTO items ${series('postgresql', 30, "n, 'name ' || n, 0")}`,
      "UPDATE items SET name = repeat('long ', 9000) WHERE id = 30",
      ...more,
    ]);
  const [source, target] = await Promise.all([create(), create(...damage)]);
  const pipeline = await api.addPipeline(source, target, source.name);
  const route = `/api/pipelines/${pipeline.id}/acceptances`;
  const accept = (entry: object, as = api) => as.ok('POST', route, { reason: 'Meant so', ...entry });
  return { source, target, pipeline, route, accept, entity: await api.addEntity(pipeline) };
}

const listed = async (run, state: string) =>
  (await api.differences(run, `?state=${state}`)).map(({ keyJson, columnDiffsJson }) =>
    `${JSON.parse(keyJson).id.value} ${JSON.parse(columnDiffsJson).map(({ column }) => column)}`.trim(),
  );

test('an accepted row is tied to its values, and no verdict outlasts its acceptance', async () => {
  const { source, target, pipeline, route, accept, entity } = await damaged(
    'UPDATE items SET v = 1 WHERE id = 1',
    "UPDATE items SET name = 'x' || name WHERE id = 30",
  );
  const state = async () =>
    (await api.ok('GET', '/api/overview')).pipelines.find((one) => one.pipeline.id === pipeline.id)
      .entities[0].state;
  const early = await accept({ table: 'items', key: { id: 1 } });
  expect(early).toMatchObject({ tied: false, state: 'UNUSED', acceptedBy: 'admin@example.com' });
  expect(await api.validate(entity)).toMatchObject({ totalDifferences: 1, acceptedCount: 1 });
  const late = await accept({ table: 'ITEMS', key: { ID: '30' } });
  expect(late).toMatchObject({ tied: true, matched: 1, state: 'IN_USE' });
  expect(await state()).toBe('differ');

  const passed = await api.validate(entity);
  expect(passed).toMatchObject({ status: 'COMPLETED', totalDifferences: 0, acceptedCount: 2 });
  expect([await listed(passed, 'ACCEPTED'), await listed(passed, 'OPEN')]).toEqual([['1 v', '30 name'], []]);
  const verdict = async () => [await state(), (await api.ok('GET', `/api/suites/${passed.suiteId}`)).verdict];
  expect(await verdict()).toEqual(['match', 'PASS']);
  expect(await api.ok('PATCH', `${route}/${early.id}`, { until: '2001-01-01' })).toMatchObject({
    state: 'EXPIRED',
  });
  expect(await verdict()).toEqual(['unchecked', 'INCOMPLETE']);
  await api.ok('PUT', `${route}/${early.id}`, {
    table: 'items',
    key: { id: 1 },
    reason: 'Still',
    until: null,
  });
  expect(await verdict()).toEqual(['match', 'PASS']);

  await source.run('UPDATE items SET v = 2 WHERE id = 1');
  // Past the part of a long value that a run keeps.
  await target.run("UPDATE items SET name = left(name, -1) || '!' WHERE id = 30");
  expect(await listed(await api.validate(entity), 'OPEN')).toEqual(['1 v', '30 name']);

  await api.ok('DELETE', `${route}/${late.id}`);
  expect(await verdict()).toEqual(['differ', 'INCOMPLETE']);
  const { items } = await api.ok('GET', '/api/audit');
  expect(items.map(({ summary }) => summary)).toEqual(
    expect.arrayContaining([
      `Accepted the row id = 1 of "items" in "${pipeline.name}": Meant so`,
      `Withdrew the acceptance of the row ID = 30 of "ITEMS" in "${pipeline.name}"`,
    ]),
  );
});

test('what is accepted after a run is repaired by no path, until it is withdrawn', async () => {
  const { source, target, route, accept, entity } = await damaged(
    'UPDATE items SET name = upper(name) WHERE id <= 10',
    'UPDATE items SET v = id WHERE id IN (2, 12)',
    "UPDATE items SET name = 'kept' WHERE id = 12",
    'DELETE FROM items WHERE id = 20',
  );
  const [older, run] = [await api.validate(entity), await api.validate(entity)];
  const differences = await api.differences(run);
  const [twelve, twenty] = differences.slice(-2).map(({ id }) => id);
  await accept({ table: 'items', cause: 'LETTER_CASE' });
  await accept({ differenceId: twelve, column: 'name' });
  const missing = await accept({ differenceId: twenty });
  expect(await api.finished(run.jobId)).toMatchObject({
    status: 'COMPLETED_WITH_WARNINGS',
    totalDifferences: 2,
    acceptedCount: 12,
    differencesByColumn: [{ column: 'v', count: 2 }],
  });
  expect(await listed(run, 'OPEN')).toEqual(['2 v', '12 v']);

  const script = await api.send('GET', `/data-comparison/runs/${older.jobId}/export?format=sql`);
  expect(script.text).toContain('0 inserts, 2 updates and 0 deletes');
  expect(script.text).not.toMatch(/SET[^;]*name[^;]*WHERE/);
  const none = { insertedCount: 0, updatedCount: 0 };
  expect((await api.reconcile(run, { differenceIds: [twenty] })).body).toMatchObject({
    ...none,
    skippedCount: 1,
  });
  expect((await api.reconcile(run, { reconcileAll: true, cause: 'LETTER_CASE' })).body).toMatchObject(none);
  const { body: repair } = await api.reconcile(older);
  expect(repair).toMatchObject({ insertedCount: 0, updatedCount: 2, skippedCount: 0 });
  const rows = async () =>
    (await target.rows('SELECT * FROM items WHERE id IN (2, 12, 20) ORDER BY id')).map(String);
  expect(await rows()).toEqual(['2,NAME 2,0', '12,kept,0']);
  expect(await api.finished(older.jobId)).toMatchObject({ totalDifferences: 0, acceptedCount: 12 });
  await api.ok('POST', `/data-comparison/reconciliations/${repair.id}/undo`);
  expect(await listed(older, 'OPEN')).toEqual(['2 v', '12 v']);

  await api.ok('DELETE', `${route}/${missing.id}`);
  expect(await api.finished(run.jobId)).toMatchObject({
    totalDifferences: 3,
    acceptedCount: 11,
    outdated: false,
  });
  expect(
    await api.ok('POST', `/api/suites/${run.suiteId}/reconciliation`, { reconcileAll: true }),
  ).toMatchObject({ insertedCount: 1, updatedCount: 2 });
  expect(await rows()).toEqual(['2,NAME 2,0', '12,kept,0', '20,name 20,0']);

  await source.run('CREATE VIEW totals AS SELECT 1 AS one');
  const view = await accept({ kind: 'VIEW_MISSING', object: 'totals' });
  const { id } = await api.ok('POST', `/api/pipelines/${entity.pipelineId}/suites`, { signoff: true });
  const signoff = () => api.ok('GET', `/api/suites/${id}`);
  await until('the sign-off', async () => (await signoff()).verdict);
  expect(await signoff()).toMatchObject({
    verdict: 'PASS',
    runs: [{ acceptedCount: 11 }],
    findings: [{ severity: 'ACCEPTED' }],
  });
  expect(await api.ok('GET', `${route}/${view.id}`)).toMatchObject({ matched: 1 });
  await api.ok('DELETE', `${route}/${view.id}`);
  expect((await signoff()).verdict).toBe('FAIL');
});

test('an acceptance shows and tests no masked value, and bad input is refused', async () => {
  const { pipeline, route, accept, entity } = await damaged('DELETE FROM items WHERE id = 27');
  await api.ok('PUT', `/api/connections/${pipeline.targetConnectionId}/policy`, {
    maskedColumns: [{ table: 'items', column: 'id', roles: ['MANAGER'] }],
  });
  const manager = await api.addUser('MANAGER');
  const [{ id: differenceId }] = await api.differences(await api.validate(entity));
  const { id, ...accepted } = await accept({ differenceId, reason: 'Row 27 may go' }, manager);
  expect(accepted).toMatchObject({
    key: { id: '••••' },
    reason: 'Row •••• may go',
    description: 'the row id = •••• of "items"',
    matched: 1,
  });
  expect(await api.ok('GET', `${route}/${id}`)).toMatchObject({ key: { id: '27' } });
  expect((await api.send('GET', '/api/audit')).text).not.toMatch(/ 27\b/);
  for (const probe of [{ key: { id: 27 } }, { cause: 'NEWEST_ROWS_MISSING' }])
    expect((await manager.send('POST', route, { table: 'items', reason: 'r', ...probe })).status).toBe(403);

  for (const [body, message] of [
    ['{"table":"items","key":{"id":9007199254740993},"reason":"r"}', 'put it in quotes'],
    [{ table: 'items', column: 'v' }, 'reason is required'],
    [{ table: 'items', reason: 'r' }, 'kind is required'],
    [{ table: 'items', column: 'v', key: null, reason: 'r' }, 'key must be'],
    [{ kind: 'INDEX', reason: 'r', until: 'soon' }, 'until must be a day'],
    [{ differenceId, column: 'v', reason: 'r' }, 'still differs in "v"'],
  ]) {
    const answer = await api.send('POST', route, body);
    expect([answer.status, answer.body.error.message]).toEqual([
      400,
      expect.stringContaining(message as string),
    ]);
  }
  expect((await api.send('PATCH', `${route}/${id}`, { key: { id: 5 } })).status).toBe(400);
  expect(await api.ok('GET', route)).toMatchObject({ total: 1 });
});
