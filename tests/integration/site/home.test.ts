import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { targetsOf } from '@/components/entities/mapping-table';
import { createDatabase, dropDatabases } from '../../support/databases';
import { borrowSite } from '../../support/shared-site';
import { createItems } from '../../support/shop';
import { type Api, until } from '../../support/site';

let site;
let api: Api;

beforeAll(async () => {
  site = await borrowSite();
  api = site.admin;
});
afterAll(async () => {
  await site.stop();
  await dropDatabases();
  expect(site.started.stderr).toBe('');
});

const statuses = ({ id }, query = '') => api.ok('GET', `/api/overview/entities?pipelineId=${id}${query}`);
const counted = (pipeline) =>
  until('the count', () => statuses(pipeline).then((page) => !page.pipelines[0].coverage.counting && page));

test('nothing is in sync while a source table has no entity, or no target', async () => {
  const { source, target } = await createItems(3, 10);
  await source.run('CREATE VIEW shown AS SELECT * FROM items');
  const pipeline = await api.addPipeline(source, target);
  const items = await api.addEntity(pipeline);
  await api.validate(items);
  expect((await counted(pipeline)).headline).toBe('Everything is in sync');

  await source.run('CREATE TABLE lonely (id INT PRIMARY KEY)');
  await api.validate(items);
  expect(await api.ok('GET', '/api/overview')).toMatchObject({
    inSync: false,
    pipelines: [{ coverage: { tables: 2, covered: 1 } }],
  });
  expect((await statuses(pipeline)).headline).toBe('Every entity matches, but 1 source table is not covered');

  const entities = `/api/pipelines/${pipeline.id}/entities`;
  expect((await api.send('POST', entities, { sourceTable: 'lonely', targetTable: 'typo' })).status).toBe(400);
  const lonely = await api.addEntity(pipeline, { sourceTable: 'LONELY' });
  expect(await api.validate(lonely)).toMatchObject({ status: 'FAILED', errorCode: 'TABLE_NOT_FOUND' });
  expect(await counted(pipeline)).toMatchObject({
    headline: '1 of 2 entities could not be checked',
    pipelines: [{ coverage: { tables: 2, covered: 2 } }],
    items: [
      { sourceTable: 'lonely', targetTable: null, key: ['id'], state: 'failed' },
      { sourceTable: 'items' },
    ],
  });
  for (const [query, total, names] of [
    ['&limit=1&offset=1', 2, ['items']],
    ['&search=ONE', 1, ['lonely']],
    ['&state=match', 1, ['items']],
  ] as const) {
    const page = await statuses(pipeline, query);
    expect([page.total, page.items.map(({ sourceTable }) => sourceTable)]).toEqual([total, names]);
    expect(page.counts).toMatchObject({ failed: 1, match: 1 });
  }

  await target.run('CREATE TABLE lonely (id INT PRIMARY KEY)');
  await api.validate(lonely);
  expect((await api.ok('GET', '/api/overview')).inSync).toBe(true);

  await api.ok('PATCH', `/api/connections/${pipeline.sourceConnectionId}`, {
    url: source.url.replace(/:[^:@]+@/, ':wrong@'),
  });
  expect((await counted(pipeline)).headline).toBe(
    'Every entity matches, but the source tables could not be counted',
  );
});

test('a source that does not answer is asked once, and not waited for', async () => {
  const sockets: Socket[] = [];
  const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const url = `mysql://nobody@127.0.0.1:${(server.address() as AddressInfo).port}/shop`;
  const pipeline = await api.addPipeline({ url }, { url: `${url}_copy` });
  server.removeAllListeners('connection').on('connection', (socket) => sockets.push(socket));
  const coverage = async () => (await statuses(pipeline)).pipelines[0].coverage;
  const [first] = await Promise.all([coverage(), once(server, 'connection')]);
  expect([first, await coverage()]).toEqual(Array(2).fill({ tables: null, covered: null, counting: true }));
  sockets[0].destroy();
  await counted(pipeline);
  expect([await coverage(), sockets.length]).toEqual([{ tables: null, covered: null, counting: false }, 1]);
});

test('only runs of the latest scope are comparable', async () => {
  const { source, target } = await createItems(40, 10);
  const pipeline = await api.addPipeline(source, target);
  const entity = await api.addEntity(pipeline);
  async function trendAfter(request = {}) {
    await api.validate({ ...entity, ...request });
    return (await statuses(pipeline)).items[0].recent.flatMap(({ comparable, found }) =>
      comparable ? found : [],
    );
  }
  expect(await trendAfter()).toEqual([4]);
  const where = 'id < 25';
  expect(
    await trendAfter({ queryOptions: { whereConditionSource: where, whereConditionTarget: where } }),
  ).toEqual([2]);
  expect(await trendAfter({ columns: ['id'] })).toEqual([0]);
  expect(await trendAfter({ options: { maxEmittedDifferences: 1 } })).toEqual([]);
  await target.run('UPDATE items SET v = id WHERE id = 10');
  expect(await trendAfter({ options: { fetchSize: 7 } })).toEqual([4, 3]);
});

test.each(['mysql', 'mariadb', 'postgresql'] as const)(
  'tables of %s are listed with their keys, and added once',
  async (engine) => {
    const [source, target] = await Promise.all([
      createDatabase(engine, [
        'CREATE TABLE a (x INT, y INT, PRIMARY KEY (y, x))',
        'CREATE TABLE b (x INT, y INT NOT NULL, z INT NOT NULL, UNIQUE (y, z), UNIQUE (x))',
        ...['c', 'd', 'e'].map((name) => `CREATE TABLE ${name} (x INT)`),
      ]),
      createDatabase('postgresql', [
        'CREATE TABLE a (x INT, y INT)',
        'CREATE TABLE b (x INT, y INT, z INT)',
        'CREATE TABLE c (x INT PRIMARY KEY)',
        'CREATE TABLE d (x INT)',
      ]),
    ]);
    const path = `/api/pipelines/${(await api.addPipeline(source, target)).id}`;
    const { items } = await api.ok('GET', `${path}/tables`);
    expect(
      items.map(({ targetTable, key, estimatedRows }) => [targetTable, key.join(), estimatedRows]),
    ).toEqual([
      ['a', 'y,x', 0],
      ['b', 'y,z', 0],
      ['c', 'x', 0],
      ['d', '', 0],
      [null, '', 0],
    ]);

    const add = (names: string, more = {}) =>
      api.ok('POST', `${path}/entities/batch`, {
        entities: [...names].map((sourceTable) => ({ sourceTable })),
        ...more,
      });
    const [some, all] = await Promise.all([add('ab'), add('abcde')]);
    expect(all.items.slice(0, 2)).toEqual(some.items);
    expect((await api.ok('GET', path)).entityCount).toBe(5);
    await add('a', { allowRepeats: true });
    expect((await api.ok('GET', path)).entityCount).toBe(6);
  },
);

test("an upload's columns show paired as a run pairs them, and an unrelated upload needs no entity", async () => {
  const { url } = await createDatabase('postgresql', [
    'CREATE TABLE stock (item_no INT PRIMARY KEY, unit_price NUMERIC)',
    'INSERT INTO stock VALUES (1, 2.5)',
  ]);
  const { id: targetConnectionId } = await api.ok('POST', '/api/connections', { name: 'Stock', url });
  const pipeline = await api.ok('POST', '/api/pipelines', {
    name: 'Stock',
    sourceConnectionId: 'uploads',
    targetConnectionId,
  });
  for (const [name, text, options] of [
    ['headed', 'Item No,Unit Price\n1,2.5', {}],
    ['bare', '1,2.5', { headerRow: 0 }],
  ] as const) {
    const { id: fileId } = await api.ok('POST', '/api/upload-files?filename=stock.csv', text);
    await api.ok('POST', '/api/uploads', { name, fileId, options });
    const entity = await api.addEntity(pipeline, { sourceTable: name, targetTable: 'stock' });
    expect((await api.validate(entity)).status).toBe('COMPLETED');
    const columns = await api.ok('GET', `/api/pipelines/${pipeline.id}/entities/${entity.entityId}/columns`);
    expect([...targetsOf(columns, {}).values()]).toEqual(['item_no', 'unit_price']);
  }

  const entity = { pipelineId: pipeline.id, entityId: (await statuses(pipeline)).items[0].id };
  for (const [name, headline] of [
    ['holidays', 'Everything is in sync'],
    ['stock', 'Every entity matches, but 1 source table is not covered'],
  ]) {
    const { id: fileId } = await api.ok('POST', '/api/upload-files?filename=other.csv', 'a,b\n1,2');
    await api.ok('POST', '/api/uploads', { name, fileId });
    await api.validate(entity);
    expect((await counted(pipeline)).headline).toBe(headline);
  }
});
