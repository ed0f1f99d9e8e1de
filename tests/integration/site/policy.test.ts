import { afterAll, beforeAll, expect, test } from 'vitest';
import { createDatabase, dropDatabases } from '../../support/databases';
import { createShop } from '../../support/shop';
import { borrowSite } from '../../support/shared-site';
import { type Api } from '../../support/site';

const roles = ['VIEWER', 'OPERATOR', 'MANAGER'];
let site, manager: Api, shop, pipeline, track, customer, earlier;

beforeAll(async () => {
  site = await borrowSite();
  const { admin } = site;
  shop = await createShop();
  pipeline = await admin.addPipeline(shop.source, shop.target);
  [track, customer] = [
    await admin.addEntity(pipeline, { sourceTable: 'Track' }),
    await admin.addEntity(pipeline, { sourceTable: 'Customer' }),
  ];
  earlier = {
    track: await admin.validate(track),
    customer: await admin.validate({ ...customer, options: { comparisonProfile: 'STRICT' } }),
  };
  await admin.ok('PUT', `/api/connections/${pipeline.targetConnectionId}/policy`, {
    deniedTables: [{ table: 'Customer', roles }],
    maskedColumns: ['name', 'track_id'].map((column) => ({ table: 'public.track', column, roles })),
  });
  manager = await admin.addUser('MANAGER');
});
afterAll(() => site.stop().then(dropDatabases));

const pathsOf = ({ jobId }) =>
  ['differences', 'export?format=csv', 'export?format=jsonl'].map(
    (part) => `/data-comparison/runs/${jobId}/${part}`,
  );

test('a denied table cannot be run, read, exported, reconciled or reached by a subquery', async () => {
  expect(await manager.validate(customer)).toMatchObject({ status: 'FAILED', errorCode: 'PermissionDenied' });
  const queryOptions = { whereConditionTarget: 'milliseconds IN (SELECT customer_id FROM customer)' };
  expect(await manager.validate({ ...track, queryOptions })).toMatchObject({ errorCode: 'PermissionDenied' });
  expect((await site.admin.validate({ ...track, queryOptions })).status).toBe('COMPLETED_WITH_WARNINGS');

  for (const path of pathsOf(earlier.customer))
    expect(await manager.send('GET', path)).toMatchObject({
      status: 403,
      body: { error: { code: 'PermissionDenied' } },
    });
  expect((await manager.reconcile(earlier.customer)).status).toBe(403);
  expect((await manager.ok('GET', `/api/pipelines/${pipeline.id}/tables`)).targetTables).not.toContain(
    'customer',
  );
});

test('a column masked on one side is hidden on both, in stored differences and exports', async () => {
  for (const path of pathsOf(earlier.track)) {
    expect((await site.admin.send('GET', path)).text).toMatch(/Suite in D[^]*Track 41/);
    const { text } = await manager.send('GET', path);
    expect(text).toContain('1.99');
    expect(text).not.toMatch(/Suite in D|Track \d|\\?"41\\?"/);
  }
});

test("a run's own mapping or condition does not reach the masked column's copy", async () => {
  const run = await manager.validate({ ...track, columnMapping: { Name: 'composer', Composer: null } });
  expect(run.rowMismatchesCount).toBeGreaterThan(0);
  expect(JSON.stringify(await manager.differences(run))).not.toMatch(/Suite in D|Track \d/);
  expect(
    await manager.validate({ ...track, queryOptions: { whereConditionSource: "Name LIKE 'S%'" } }),
  ).toMatchObject({ errorCode: 'PermissionDenied' });
});

test("a preview's SQL and a database's refusal do not leak it either", async () => {
  await shop.target.run(
    `CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'not %', NEW.name; END $$`,
    'CREATE TRIGGER refuse BEFORE INSERT ON track FOR EACH ROW EXECUTE FUNCTION refuse()',
  );
  const preview = await manager.reconcile(earlier.track, { reconcileAll: true, dryRun: true });
  expect(preview.body.sql).toEqual([expect.stringContaining('withheld')]);
  expect(preview.text).not.toMatch(/Track \d/);
  const { body, text } = await manager.reconcile(earlier.track);
  expect(body).toMatchObject({ updatedCount: 3, skippedCount: 1 });
  expect(text + JSON.stringify(await manager.differences(earlier.track))).not.toContain('Track 20');
  expect((await site.admin.differences(earlier.track))[0].skipReason).toContain('not Track 20');
});

test.each(['postgresql', 'mysql'] as const)(
  'on %s a policy binds the roles that it names, wherever they read',
  async (engine) => {
    const { admin } = site;
    const [source, target] = await Promise.all(
      ['hush', 'other'].map((pin) =>
        createDatabase(engine, [
          'CREATE TABLE staff (id INT PRIMARY KEY, city VARCHAR(9), pin VARCHAR(9))',
          `INSERT INTO staff VALUES (1, 'Oslo', '${pin}')`,
          'CREATE TABLE pay (id INT PRIMARY KEY)',
        ]),
      ),
    );
    const own = await admin.addPipeline(source, target, engine);
    const connection = `/api/connections/${own.sourceConnectionId}`;
    const run = await admin.validate(await admin.addEntity(own, { sourceTable: 'staff' }));
    const pay = await admin.addEntity(own, { sourceTable: 'pay' });
    const app = `/api/apps/${(await admin.ok('POST', '/api/apps', { name: engine, connectionId: own.sourceConnectionId })).id}`;
    const add = async (part: string, body: object) => (await admin.ok('POST', `${app}/${part}`, body)).id;
    const rowsOf = async (table: string) =>
      `/api/datasets/${await add('datasets', { technicalId: table, table })}/rows`;
    const [staffRows, payRows] = [await rowsOf('staff'), await rowsOf('pay')];
    const widgets = [
      { type: 'bar_chart', source: 'staff', groupBy: 'city', measure: 'max', measureColumn: 'pin' },
    ];
    const chart = `/api/pages/${await add('pages', { title: 'Pins', widgets })}/widgets/0`;
    await admin.ok('PUT', `${connection}/policy`, {
      deniedTables: [{ table: 'pay', roles: ['MANAGER'] }],
      maskedColumns: [{ table: 'staff', column: 'pin', roles: ['MANAGER'] }],
    });

    const query = (user: Api, sql: string) => user.send('POST', `${connection}/query`, { sql });
    const reads = (user: Api) =>
      Promise.all([
        query(user, 'SELECT * FROM staff'),
        ...[staffRows, ...pathsOf(run)].map((path) => user.send('GET', path)),
      ]);
    for (const { text } of await reads(admin)) expect(text).toContain('hush');
    for (const { status, text } of await reads(manager))
      expect([status, /hush|other/.test(text)]).toEqual([200, false]);
    const probes = async (user: Api) =>
      [
        await query(user, "SELECT id FROM staff WHERE pin LIKE 'h%'"),
        await query(user, 'SELECT * FROM pay'),
        await user.send('GET', payRows),
        await user.send('GET', chart),
      ].map(({ status }) => status);
    expect([await probes(admin), await probes(manager)]).toEqual([Array(4).fill(200), Array(4).fill(403)]);
    expect(await manager.validate(pay)).toMatchObject({ errorCode: 'PermissionDenied' });
    expect((await (await admin.addUser('VIEWER')).send('GET', staffRows)).text).toContain('hush');
  },
);

test('deleting the connection does not lift its policy from old runs', async () => {
  await manager.ok('DELETE', `/api/pipelines/${pipeline.id}`);
  await manager.ok('DELETE', `/api/connections/${pipeline.targetConnectionId}`);
  expect((await manager.send('GET', pathsOf(earlier.customer)[0])).status).toBe(403);
});
