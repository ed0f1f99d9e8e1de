/** A run counts every difference, keeps them with a state, and gives them out in pages of a bounded size. */
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createDatabase, dropDatabases, series, type TestDatabase } from '../../support/databases';
import { addJob, addTables, damage, QUICK_POLLS, runJob } from '../../support/scheduler';
import { createItems } from '../../support/shop';
import { type Api, startSite, until } from '../../support/site';

const KEPT = 12_000;
let site, api: Api, store: TestDatabase;

beforeAll(async () => {
  store = await createDatabase('postgresql');
  site = await startSite({
    env: { DATABASE_URL: store.url, ROWPROOF_KEPT_DIFFERENCES: String(KEPT), ...QUICK_POLLS },
  });
  api = site.admin;
});
afterAll(async () => {
  await site.stop();
  await dropDatabases();
  expect(site.started.stderr).toBe('');
});

const page = ({ jobId }, query: string) =>
  api.ok('GET', `/data-comparison/runs/${jobId}/differences?${query}`);
const idsOf = (items) => items.map(({ keyJson }) => Number(JSON.parse(keyJson).id.value));

async function pagesOf(run, query: string) {
  const pages = [await page(run, query)];
  while (pages.at(-1).next !== null) pages.push(await page(run, `${query}&after=${pages.at(-1).next}`));
  return pages;
}

async function entityOf({ source, target }) {
  return api.addEntity(await api.addPipeline(source, target, source.name));
}

test('a run reads to the end, a cursor reaches every difference, and a fixed one stays', async () => {
  const items = await createItems(22_000, 2);
  const run = await api.validate({ ...(await entityOf(items)), options: { fetchSize: 200 } });
  expect(run).toMatchObject({
    errorCode: null,
    totalDifferences: 11_000,
    options: { maxEmittedDifferences: null },
  });
  const pages = await pagesOf(run, 'limit=3000');
  expect(pages.map(({ total }) => total)).toEqual([11_000, 11_000, 11_000, 11_000]);
  const listed = pages.flatMap((one) => one.items);
  expect(idsOf(listed)).toEqual(Array.from({ length: 11_000 }, (_, index) => 2 * index + 2));
  expect((await api.send('GET', `/data-comparison/runs/${run.jobId}/differences?after=x`)).status).toBe(400);

  await items.target.run('UPDATE items SET v = id WHERE id = 4');
  const { body: first } = await api.reconcile(run, { differenceIds: listed.slice(0, 3).map(({ id }) => id) });
  const inState = async (state: string) => {
    const { items: some, total } = await page(run, `limit=3&state=${state}`);
    return [total, ...some.map((one) => `${idsOf([one])} ${one.state}`)];
  };
  expect(await Promise.all(['OPEN', 'FIXED', 'GONE', 'ALL'].map(inState))).toEqual([
    [10_997, '8 OPEN', '10 OPEN', '12 OPEN'],
    [2, '2 FIXED', '6 FIXED'],
    [1, '4 GONE'],
    [11_000, '2 FIXED', '4 GONE', '6 FIXED'],
  ]);

  const { body: rest } = await api.reconcile(run);
  expect(rest.updatedCount).toBe(10_997);
  expect(await api.finished(run.jobId)).toMatchObject({
    totalDifferences: 0,
    found: { totalDifferences: 11_000 },
  });
  for (const { id } of [rest, first]) await api.ok('POST', `/data-comparison/reconciliations/${id}/undo`);
  expect(await inState('OPEN')).toEqual([10_999, '2 OPEN', '6 OPEN', '8 OPEN']);
});

test('accepted differences take no room from open ones, and are counted past it', async () => {
  const create = (values: string) =>
    createDatabase('postgresql', [
      'CREATE TABLE items (id int PRIMARY KEY, a int, b int)',
      `INSERT INTO items ${series('postgresql', KEPT + 1500, values)}`,
    ]);
  const [source, target] = await Promise.all([create('n, 0, 0'), create(`n, 1, (n > ${KEPT + 1498})::int`)]);
  const entity = await entityOf({ source, target });
  const entry = { table: 'items', column: 'a', reason: 'Set by the target' };
  const { id } = await api.ok('POST', `/api/pipelines/${entity.pipelineId}/acceptances`, entry);
  const run = await api.validate({ ...entity, options: { maxEmittedDifferences: 2, parallelism: 1 } });
  expect(run).toMatchObject({
    errorCode: null,
    totalDifferences: 2,
    acceptedCount: KEPT + 1500,
    acceptanceMatches: { [id]: KEPT + 1500 },
  });
  expect(idsOf((await page(run, '')).items)).toEqual([KEPT + 1499, KEPT + 1500]);
  expect((await page(run, 'state=ACCEPTED&limit=1')).total).toBe(KEPT);
});

test('a search finds keys anywhere in a run, reads no masked part, and bounds a reconcile', async () => {
  const create = (value: string) =>
    createDatabase('postgresql', [
      'CREATE TABLE items (code text, id int, a int, b int, PRIMARY KEY (code, id))',
      `INSERT INTO items ${series('postgresql', 3000, `CASE WHEN n = 2999 THEN 'Å"],"key":%' ELSE 'hush' END, n, ${value}, ${value}`)}`,
    ]);
  const [source, target] = await Promise.all([create('1'), create('2')]);
  const pipeline = await api.addPipeline(source, target, source.name);
  // Small blocks make many pages.
  const run = await api.validate({ ...(await api.addEntity(pipeline)), options: { fetchSize: 20 } });
  const route = (key: string) =>
    `/data-comparison/runs/${run.jobId}/differences?key=${encodeURIComponent(key)}`;
  const found = async (key: string, as = api) => idsOf((await as.ok('GET', route(key))).items);
  expect(await found('998')).toEqual([998, 1998, 2998]);
  for (const key of ['HUSH,998', 'sh, 998']) expect(await found(key)).toEqual([998]);
  for (const key of ['%', 'å"],"KEY"']) expect(await found(key)).toEqual([2999]);
  expect(await page(run, 'key=hush&limit=1')).toMatchObject({ total: 2999 });

  const manager = await api.addUser('MANAGER');
  const mask = (...columns: string[]) =>
    api.ok('PUT', `/api/connections/${pipeline.sourceConnectionId}/policy`, {
      maskedColumns: columns.map((column) => ({ table: 'items', column, roles: ['MANAGER'] })),
    });
  await mask('code');
  expect([await found('hush', manager), await found('998', manager)]).toEqual([[], [998, 1998, 2998]]);
  const preview = await manager.reconcile(run, { reconcileAll: true, key: 'hush', dryRun: true });
  expect(preview.body).toMatchObject({ selectedCount: 0, updatedCount: 0 });
  await mask('code', 'id');
  expect((await manager.send('GET', route('998'))).status).toBe(403);
  expect((await manager.reconcile(run, { reconcileAll: true, key: '998' })).status).toBe(403);
  await mask();

  await api.reconcile(run, { reconcileAll: true, key: '998', columns: ['a'] });
  expect((await target.rows('SELECT id FROM items WHERE a = 1 ORDER BY id')).join()).toBe('998,1998,2998');
  expect(await found('998')).toEqual([998, 1998, 2998]);
});

test('past what it keeps, a run counts on and says so, also after a reconcile', async () => {
  const entity = await entityOf(await createItems(KEPT + 700, 1));
  const run = await api.validate({ ...entity, options: { fetchSize: 200 } });
  expect(run).toMatchObject({
    errorCode: null,
    rowMismatchesCount: KEPT + 700,
    sourceRowsScanned: KEPT + 700,
  });
  expect(run.notices).toMatchObject([
    { code: 'DIFFERENCES_NOT_KEPT', detail: expect.stringMatching(/12,000 .* 700\./) },
  ]);
  expect((await page(run, 'limit=1')).total).toBe(KEPT);
  expect((await api.reconcile(run)).body.updatedCount).toBe(KEPT);
  expect((await api.finished(run.jobId)).totalDifferences).toBe(700);
  expect(await api.validate(entity)).toMatchObject({ totalDifferences: 700, notices: [] });
});

test('lagging rows use up no limit in the store either', async () => {
  const items = await createItems(600, 1);
  const jobId = await api.start({
    ...(await entityOf(items)),
    options: { maxEmittedDifferences: 5, settleSeconds: 3, fetchSize: 10 },
  });
  await api.runWhen(jobId, ({ progress }) => progress?.phase === 'SETTLING');
  await items.target.run('UPDATE items SET v = id WHERE id < 599');
  const run = await api.finished(jobId);
  expect(run).toMatchObject({ errorCode: null, totalDifferences: 2, targetRowsScanned: 600 });
  expect(idsOf(await api.differences(run))).toEqual([599, 600]);
});

test('a page of wide rows ends early, and its cursor leads to the rest', async () => {
  const columns = Array.from({ length: 400 }, (_, index) => `c${index}`);
  const [source, target] = await Promise.all(
    ['n', '-n'].map((value) =>
      createDatabase('postgresql', [
        `CREATE TABLE items (id int PRIMARY KEY, ${columns.map((name) => `${name} int`)})`,
        `INSERT INTO items ${series('postgresql', 150, `n, ${columns.map(() => value)}`)}`,
      ]),
    ),
  );
  const pages = await pagesOf(await api.validate(await entityOf({ source, target })), 'limit=1000');
  expect(pages.length).toBeGreaterThan(1);
  expect(Math.max(...pages.map((one) => JSON.stringify(one).length))).toBeLessThan(6 << 20);
  expect(idsOf(pages.flatMap(({ items }) => items))).toEqual(
    Array.from({ length: 150 }, (_, index) => index + 1),
  );
});

test('an entity keeps the differences of its last 20 runs and of reconciled ones, and the counts and causes of all', async () => {
  const entity = await entityOf(await createItems(10, 2));
  const runs = [await api.validate(entity)];
  await api.reconcile(runs[0], { differenceIds: ['none'] });
  while (runs.length < 22) runs.push(await api.validate(entity));
  const [reconciled, old, kept] = runs;
  const states = [reconciled, old, kept].map(async (run) => [
    (await api.finished(run.jobId)).differencesExpired,
    (await page(run, '')).total,
  ]);
  expect(await Promise.all(states)).toEqual([
    [false, 5],
    [true, 0],
    [false, 5],
  ]);
  expect(await page(old, '')).toEqual({ items: [], total: 0, next: null, differencesExpired: true });
  expect(await api.finished(old.jobId)).toMatchObject({
    totalDifferences: 5,
    differencesByColumn: [{ column: 'v', count: 5 }],
  });
  expect((await api.ok('GET', `/data-comparison/runs/${old.jobId}/causes`)).items).toMatchObject([
    { count: 5 },
  ]);
  for (const refused of [
    await api.reconcile(old),
    await api.send('GET', `/data-comparison/runs/${old.jobId}/export`),
  ])
    expect([refused.status, refused.body.error.message]).toEqual([409, expect.stringContaining('retention')]);
  const rowsOf = (table: string) =>
    store.value(`SELECT count(*) FROM "${table}" WHERE "runId" = '${old.jobId}'`);
  await until(
    'the sweep',
    async () => `${await rowsOf('Difference')}${await rowsOf('DifferencePage')}` === '00',
  );

  await api.ok('PATCH', '/api/settings/retention', { differenceRuns: 1 });
  await until('the new limit', async () => (await api.finished(runs[20].jobId)).differencesExpired);
  expect((await page(runs[21], '')).total).toBe(5);
});

test('a suite has one verdict, whoever starts it', async () => {
  const { pipeline, target, ids, action, runsOf } = await addTables(api, {
    same: [],
    wrong: damage('wrong'),
  });
  const ended = (id: string) =>
    until('the suite', () => api.ok('GET', `/api/suites/${id}`).then((suite) => suite.verdict && suite));
  const start = async (options = {}) =>
    (await api.ok('POST', `/api/pipelines/${pipeline.id}/suites`, { options })).id;
  const failed = await ended(await start({ fetchSize: 7 }));
  expect(failed).toMatchObject({
    status: 'COMPLETED_WITH_WARNINGS',
    verdict: 'FAIL',
    entityIdsWithoutRun: [],
  });
  expect(failed.runs.map((run) => `${run.sourceTable} ${run.options.fetchSize}`).sort()).toEqual([
    'same 7',
    'wrong 7',
  ]);

  await runJob(api, await addJob(api, action(['wrong', 'same'])));
  expect(await ended((await runsOf('wrong'))[0].suiteId)).toMatchObject({
    verdict: 'INCOMPLETE',
    entityIdsWithoutRun: [ids.same],
  });

  await api.reconcile((await runsOf('wrong'))[0]);
  expect(await ended(await start())).toMatchObject({ status: 'COMPLETED', verdict: 'PASS', findings: [] });
  expect(await ended(await start({ countOnly: true }))).toMatchObject({
    status: 'COMPLETED',
    verdict: 'INCOMPLETE',
  });

  await target.run('BEGIN', 'LOCK TABLE same');
  await api.start({ pipelineId: pipeline.id, entityId: ids.same });
  expect(await ended(await start())).toMatchObject({
    verdict: 'INCOMPLETE',
    entityIdsWithoutRun: [ids.same],
  });
  await target.run('COMMIT');
});
