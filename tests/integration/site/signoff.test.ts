/** A sign-off on the site: what it covers, what it says of itself, and who may see what of it. */
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createDatabase, dropDatabases, type TestDatabase } from '../../support/databases';
import { borrowSite } from '../../support/shared-site';
import { type Api, until } from '../../support/site';

let site, api: Api, source: TestDatabase, target: TestDatabase;

beforeAll(async () => {
  site = await borrowSite();
  api = site.admin;
  const shared = [
    'CREATE TABLE same (id int PRIMARY KEY)',
    'CREATE TABLE people (id int PRIMARY KEY, pin text)',
    'CREATE TABLE vault (id int PRIMARY KEY, combination text)',
    'INSERT INTO same VALUES (1), (2)',
  ];
  source = await createDatabase('postgresql', [
    ...shared,
    'CREATE TABLE prices (id int PRIMARY KEY, amount numeric(8,4))',
    'INSERT INTO prices VALUES (1, 99.995)',
    'CREATE TABLE orders (id int PRIMARY KEY, state text)',
    "INSERT INTO orders VALUES (1, 'open'), (2, 'void')",
    'CREATE TABLE wide (id int PRIMARY KEY, legacy text)',
    "INSERT INTO wide VALUES (1, 'x')",
    "ALTER TABLE people ALTER pin SET DEFAULT 'pin-4711'",
    'CREATE INDEX by_combination ON vault (combination)',
    'CREATE VIEW recent AS SELECT id FROM same',
  ]);
  target = await createDatabase('postgresql', [
    ...shared,
    'CREATE TABLE prices (id int PRIMARY KEY, amount numeric(8,2))',
    'INSERT INTO prices VALUES (1, 100)',
    'CREATE TABLE sales (id int PRIMARY KEY, status text)',
    "INSERT INTO sales VALUES (1, 'OPEN')",
    'CREATE TABLE wide (id int PRIMARY KEY)',
    'INSERT INTO wide VALUES (1)',
  ]);
});
afterAll(async () => {
  await site.stop();
  await dropDatabases();
  expect(site.started.stderr).toBe('');
});

const only = (...include: string[]) => ({ scope: { include } });
const read = ({ id }, part = '', as = api) => as.ok('GET', `/api/suites/${id}${part}`);
const blocking = ({ findings }) =>
  findings.flatMap(({ kind, severity, object }) => (severity === 'FAIL' ? `${kind} ${object}` : []));

test('it covers every table with no entity, blocks first, and raises one event', async () => {
  const pipeline = await api.addPipeline(source, target, 'Whole');
  const suite = await api.signoff(pipeline);
  expect(suite).toMatchObject({ status: 'COMPLETED_WITH_WARNINGS', verdict: 'FAIL', unchecked: [] });
  expect(Object.fromEntries(suite.runs.map((run) => [run.table, run.totalDifferences]))).toEqual({
    people: 0,
    prices: 1,
    same: 0,
    vault: 0,
    wide: 1,
  });
  expect(blocking(suite).sort()).toEqual([
    'COLUMN_MISSING legacy',
    'DEFAULT pin',
    'INDEX by_combination',
    'TABLE_MISSING orders',
    'VIEW_MISSING recent',
  ]);
  const { items: events } = await api.ok('GET', '/api/events');
  expect(events).toMatchObject([{ type: 'gluesync.validation.differences-found' }]);

  const tablesOf = async (query: string) =>
    (await read(suite, `/tables?${query}`)).items.map(({ table }) => table);
  expect(await tablesOf('')).toEqual([null, 'orders', 'people', 'prices', 'vault', 'wide', 'sales', 'same']);
  expect(await tablesOf('limit=2&offset=1')).toEqual(['orders', 'people']);
  expect(await tablesOf('state=passed&search=AM')).toEqual(['same']);
  expect((await read(suite, '/findings?noTable=true')).items).toMatchObject([{ object: 'recent' }]);
  expect((await read(suite, '/findings?limit=1')).statements).toEqual(
    suite.findings.flatMap(({ severity, fixSql }) => (severity === 'FAIL' && fixSql) || []),
  );

  const viewer = await api.addUser('VIEWER');
  const everything = async (as: Api) =>
    JSON.stringify([
      await read(suite, '', as),
      await read(suite, '/tables', as),
      await read(suite, '/findings', as),
    ]);
  expect(await everything(viewer)).toMatch(/pin-4711[^]*by_combination/);
  const policy = `/api/connections/${pipeline.sourceConnectionId}/policy`;
  const roles = ['VIEWER', 'OPERATOR'];
  await api.ok('PUT', policy, {
    maskedColumns: [{ table: 'people', column: 'pin', roles }],
    deniedTables: [{ table: 'vault', roles }],
  });
  expect(await everything(viewer)).not.toMatch(/pin-4711|by_combination/);
  expect((await read(suite, '', viewer)).findings).toHaveLength(suite.findings.length);
  expect(await (await api.addUser('OPERATOR')).signoff(pipeline, only('same', 'vault'))).toMatchObject({
    verdict: 'INCOMPLETE',
  });
  await api.ok('PUT', policy, {});
});

test('an entity lends its definition, also during its own run, and a change to it voids the pass', async () => {
  const pipeline = await api.addPipeline(source, target, 'Lent');
  const entity = await api.addEntity(pipeline, {
    sourceTable: 'orders',
    targetTable: 'sales',
    columnMapping: { state: 'status' },
    filter: { clauses: [{ column: 'id', operation: 'Equal', value: 1 }] },
    options: { stringMode: 'IGNORE_CASE' },
  });
  const slow = await api.start({
    ...entity,
    queryOptions: { whereConditionTarget: "(SELECT pg_sleep(60)::text) = ''" },
  });
  const suite = await api.signoff(pipeline, only('orders'));
  expect(suite).toMatchObject({
    status: 'COMPLETED',
    verdict: 'PASS',
    runs: [
      {
        table: 'orders',
        targetTable: 'sales',
        options: { comparisonProfile: 'LOSSLESS' },
        scope: { filtered: true },
      },
    ],
  });
  expect(await api.ok('POST', `/api/suites/${slow}/cancel`)).toMatchObject({ status: 'CANCELLED' });

  await api.ok('PATCH', `/api/pipelines/${pipeline.id}/entities/${entity.entityId}`, { filter: null });
  expect(await read(suite)).toMatchObject({
    verdict: 'INCOMPLETE',
    outdated: expect.stringContaining('entities'),
  });
  expect(await api.reconcile(suite.runs[0])).toMatchObject({
    status: 409,
    text: expect.stringContaining('new sign-off'),
  });
});

test('an accepted finding holds in place, until it is withdrawn; counts and a deleted run prove nothing', async () => {
  const pipeline = await api.addPipeline(source, target, 'Accepted');
  const suite = await api.signoff(pipeline, only('wide', 'same'));
  const acceptances = `/api/pipelines/${pipeline.id}/acceptances`;
  const entry = { kind: 'COLUMN_MISSING', table: 'wide', object: 'legacy', reason: 'Unused' };
  const { id } = await api.ok('POST', acceptances, entry);
  expect(await read(suite)).toMatchObject({
    status: 'COMPLETED',
    verdict: 'PASS',
    findings: [{ severity: 'ACCEPTED' }],
  });
  await api.ok('DELETE', `${acceptances}/${id}`);
  expect(await read(suite)).toMatchObject({ verdict: 'FAIL', findings: [{ severity: 'FAIL' }] });

  await api.ok('DELETE', `/data-comparison/runs/${suite.runs.find(({ table }) => table === 'same').jobId}`);
  expect((await read(suite)).verdict).toBe('INCOMPLETE');
  expect((await api.signoff(pipeline, { ...only('same'), options: { countOnly: true } })).verdict).toBe(
    'INCOMPLETE',
  );
  const lenient = { ...only('prices'), options: { comparisonProfile: 'LENIENT' } };
  expect((await api.signoff(pipeline, lenient)).verdict).toBe('PASS');
});

test('a pass cannot be signed once a later sign-off has failed on one of its tables', async () => {
  const pipeline = await api.addPipeline(source, target, 'Contradicted');
  const sign = ({ id }) => api.send('POST', `/api/suites/${id}/sign-off`, {});
  const options = { comparisonProfile: 'LENIENT' };
  const [apart, passed] = [
    await api.signoff(pipeline, only('same')),
    await api.signoff(pipeline, { ...only('prices', 'same'), options }),
  ];
  expect([passed.verdict, (await api.signoff(pipeline, only('prices'))).verdict]).toEqual(['PASS', 'FAIL']);
  expect(await sign(passed)).toMatchObject({ status: 409, text: expect.stringContaining('later sign-off') });
  expect((await sign(apart)).status).toBe(200);
});

test('it can be cancelled, listed and deleted, and says why it could not start', async () => {
  const pipeline = await api.addPipeline(source, target, 'Managed');
  const path = `/api/pipelines/${pipeline.id}/suites`;
  expect((await api.send('POST', path, only('same'))).text).toContain('needs signoff');
  const failed = await api.signoff(pipeline, { scope: { schemas: ['nowhere'] } });
  expect(failed).toMatchObject({
    status: 'FAILED',
    verdict: 'INCOMPLETE',
    errorMessage: expect.stringContaining('nowhere'),
  });

  await target.run('CREATE TABLE big AS SELECT generate_series(1, 1000) AS id');
  await source.run('CREATE TABLE big AS SELECT generate_series(1, 1000) AS id');
  const suite = await api.ok('POST', path, {
    signoff: true,
    ...only('big'),
    options: { maxRowsPerSecond: 1 },
  });
  await until('its run', async () => (await read(suite)).runs[0]?.status === 'RUNNING');
  expect((await api.send('DELETE', `/api/suites/${suite.id}`)).status).toBe(409);
  await api.ok('POST', `/api/suites/${suite.id}/cancel`);
  const cancelled = await read(suite);
  expect(cancelled).toMatchObject({
    status: 'CANCELLED',
    verdict: 'INCOMPLETE',
    runs: [{ status: 'CANCELLED' }],
  });

  expect(await api.ok('GET', path)).toMatchObject({ items: [{ id: suite.id }, { id: failed.id }], total: 2 });
  await api.ok('DELETE', `/api/suites/${suite.id}`);
  expect((await api.ok('GET', path)).total).toBe(1);
  expect((await api.send('GET', `/data-comparison/runs/${cancelled.runs[0].jobId}`)).status).toBe(404);
});
