import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { verdictOf } from '@/lib/core/run/verdict';
import { briefly } from '../../support/causes';
import { createDatabase, dropDatabases, series } from '../../support/databases';
import { createItems } from '../../support/shop';
import { borrowSite } from '../../support/shared-site';
import { type Api, runCli } from '../../support/site';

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

const runPath = ({ jobId }) => `/data-comparison/runs/${jobId}`;
const causesOf = async (run, query = '', as = api) =>
  (await as.ok('GET', `${runPath(run)}/causes${query}`)).items;
const idsOf = (differences) => differences.map(({ keyJson }) => Number(JSON.parse(keyJson).id.value));

/** 300 orders, with every cause planted once and random edits beside them. */
async function plantEveryCause() {
  const columns = (stamp: string) =>
    `id INT PRIMARY KEY, created ${stamp}, remark VARCHAR(80), rate DECIMAL(12,4), price DECIMAL(12,2), email VARCHAR(40), city VARCHAR(40),
     name VARCHAR(40), path VARCHAR(40), stock INT, status VARCHAR(10), first VARCHAR(20), last VARCHAR(20), score INT`;
  const values = (created: string) =>
    `n * 10, ${created}, CONCAT('Remark ', n, ' runs on and on for a while'), n * 1.0137, n * 2.31, CONCAT('user', n, '@example.com'), 'Lyon',
     CONCAT('Zoë ', n), CONCAT('a', CHR(92), 'q', n), NULLIF(n % 20, 0), CASE n % 3 WHEN 0 THEN 'PAID' WHEN 1 THEN 'OPEN' ELSE 'SENT' END,
     CONCAT('Ann', n), CONCAT('Lee', n), n`;
  const [source, target] = await Promise.all([
    createDatabase('mysql', [
      `CREATE TABLE items (${columns('DATETIME(6)')})`,
      `INSERT INTO items ${series('mysql', 300, values("TIMESTAMP'2026-03-01 22:00:00.123456' + INTERVAL n MINUTE").replace('CHR(92)', "'\\\\'"))}`,
    ]),
    createDatabase('postgresql', [
      `CREATE TABLE items (${columns('timestamptz(3)')})`,
      `INSERT INTO items ${series('postgresql', 300, values("TIMESTAMP '2026-03-01 22:00:00.123456' + n * INTERVAL '1 minute'"))}`,
      "UPDATE items SET created = created + INTERVAL '2 hours' WHERE id <= 1000",
      'UPDATE items SET remark = left(remark, 17) WHERE id <= 900',
      'UPDATE items SET rate = round(rate, 2) WHERE id <= 800',
      'UPDATE items SET price = price * 100 WHERE id <= 700',
      'UPDATE items SET email = upper(email) WHERE id <= 600',
      "UPDATE items SET city = ' ' || city WHERE id <= 500",
      "UPDATE items SET name = convert_from(convert_to(name, 'UTF8'), 'LATIN1') WHERE id <= 400",
      "UPDATE items SET path = replace(path, chr(92), '') WHERE id <= 350",
      'UPDATE items SET stock = 0 WHERE stock IS NULL AND id <= 1600',
      "UPDATE items SET status = CASE status WHEN 'PAID' THEN '1' ELSE '2' END WHERE status <> 'SENT' AND id <= 450",
      'UPDATE items SET first = last, last = first WHERE id <= 250',
      'UPDATE items SET score = score * score + 977 WHERE id <= 70',
      'DELETE FROM items WHERE id BETWEEN 2010 AND 2200 OR id > 2850 OR id IN (1710, 2440)',
    ]),
  ]);
  return { source, target };
}

const PLANTED = [
  'TIME_SHIFT created 100',
  'TRUNCATED remark 90',
  'ROUNDED rate 80',
  'SCALED price 70',
  'LETTER_CASE email 60',
  'WHITESPACE city 50',
  'ENCODING name 40',
  'ESCAPES_LOST path 35',
  'VALUE_MAPPED status 30',
  'COLUMNS_SWAPPED first+last 25',
  'KEY_RANGE_MISSING 20',
  'NEWEST_ROWS_MISSING 15',
  'NULL_REPLACED stock 8',
  'UNEXPLAINED score 7',
  'UNEXPLAINED 2',
];

test('the overview is in sync only after full, clean runs of every entity', async () => {
  const overview = () => api.ok('GET', '/api/overview');
  expect(await overview()).toEqual({ inSync: false, pipelines: [] });
  const { source, target } = await createItems(40, 10);
  const pipeline = await api.addPipeline(source, target);
  const entity = await api.addEntity(pipeline);
  const stateOf = async () =>
    overview().then(({ inSync, pipelines }) => [inSync, pipelines[0].entities[0].state]);
  const validateAll = async () =>
    api.finished((await api.ok('POST', '/api/overview/validate', {})).jobIds[0]);

  expect(await stateOf()).toEqual([false, 'unchecked']);
  await api.reconcile(await validateAll());
  expect(await stateOf()).toEqual([false, 'differ']);
  await api.validate({ ...entity, options: { countOnly: true } });
  expect(await stateOf()).toEqual([false, 'partial']);
  await validateAll();
  const slow = await api.start({ ...entity, options: { maxRowsPerSecond: 1 } });
  expect(await api.ok('POST', '/api/overview/validate', { pipelineId: pipeline.id })).toMatchObject({
    jobIds: [],
  });
  await api.ok('POST', `${runPath({ jobId: slow })}/cancel`);
  expect(await stateOf()).toEqual([true, 'match']);
  expect((await overview()).pipelines[0].entities[0].recent).toMatchObject([
    { tone: 'differ', found: 4 },
    { tone: 'partial', found: null },
    { tone: 'match', found: 0 },
    { tone: 'stopped', found: null },
  ]);

  // A clean run says nothing of another database, or of other rows.
  await validateAll();
  const report = async () => (await api.send('GET', `/api/pipelines/${pipeline.id}/export`)).text;
  const connection = `/api/connections/${pipeline.targetConnectionId}`;
  await api.ok('PATCH', connection, { url: source.url });
  expect(await stateOf()).toEqual([false, 'unchecked']);
  expect(await report()).toContain('Not everything has been shown to match');
  await api.ok('PATCH', connection, { name: 'Renamed', url: target.url });
  expect(await stateOf()).toEqual([true, 'match']);
  expect(await report()).toContain('No differences found in 1 entity');
  const path = `/api/pipelines/${pipeline.id}/entities/${entity.entityId}`;
  const { key, columnMapping, filter } = await api.ok('GET', path);
  // A run's own key is no change of the entity.
  const { jobId } = await api.validate({ ...entity, comparisonKey: ['id', 'v'] });
  for (const change of [
    { filter: { clauses: [{ column: 'id', operation: 'Greater', value: '5' }] } },
    { key: ['id', 'v'] },
    { columnMapping: { v: null } },
  ]) {
    await api.ok('PATCH', path, { key, columnMapping, filter });
    expect(await stateOf()).toEqual([true, 'match']);
    const { lastRun } = await api.ok('PATCH', path, change);
    expect(await stateOf()).toEqual([false, 'unchecked']);
    expect((await overview()).pipelines[0].entities[0].recent.at(-1)).toMatchObject({
      tone: 'stopped',
      outdated: true,
    });
    for (const run of [lastRun, await api.finished(jobId)])
      expect(verdictOf(run).headline).toMatch(/^Out of date/);
    for (const page of [
      await report(),
      (await api.send('GET', `${runPath({ jobId })}/export?format=html`)).text,
    ])
      expect(page).toContain('Out of date: the entity or a connection changed');
  }

  expect(await api.send('POST', '/api/overview/validate', { pipelineId: 'nowhere' })).toMatchObject({
    status: 404,
  });
});

describe('a table with every cause planted', () => {
  let databases, pipeline, entity, run;
  beforeAll(async () => {
    databases = await plantEveryCause();
    pipeline = await api.addPipeline(databases.source, databases.target);
    entity = await api.addEntity(pipeline);
    run = await api.validate({ ...entity, options: { fetchSize: 2 } });
  });

  test('gives each back as a sentence with its count', async () => {
    const causes = await causesOf(run);
    expect(briefly(causes)).toEqual(PLANTED);
    expect(causes[0]).toMatchObject({
      column: 'created',
      explanation: '`created` is exactly 2 hours later on the target in 100 rows.',
      tolerate: { options: { tolerateTimezoneShift: true } },
    });
    expect(causes.slice(10, 12).map(({ column, explanation }) => [column, explanation])).toEqual([
      [null, '20 rows are missing from the target in one unbroken key range: `id` `2010` to `2200`.'],
      [null, '15 rows are missing from the target, all of them the newest by key: `id` from `2860` on.'],
    ]);
    expect(await api.ok('GET', `${runPath(run)}/causes?limit=2&offset=1`)).toEqual({
      items: causes.slice(1, 3),
      total: 15,
    });
  });

  test('as does the command line', async () => {
    const compare = (...flags: string[]) =>
      runCli(['compare', databases.source.url, databases.target.url, ...flags]);
    const [text, json] = await Promise.all([compare(), compare('--json')]);
    expect(briefly(JSON.parse(json.stdout).runs[0].causes)).toEqual(PLANTED);
    expect(text.stdout).toContain(
      'Time shift  `created` is exactly 2 hours later on the target in 100 rows.',
    );
    expect(text.stdout).toContain(': --tolerate-timezone-shift\n');
  });

  test('a cause filters the differences', async () => {
    const causes = await causesOf(run);
    expect(causes).not.toEqual([]);
    for (const { id, count } of causes)
      expect((await api.ok('GET', `${runPath(run)}/differences?group=${id}`)).total).toBe(count);
    expect(idsOf(await api.differences(run, '?cause=NULL_REPLACED&limit=2&offset=1'))).toEqual([400, 600]);
    expect(await api.differences(run, '?cause=UNEXPLAINED')).toHaveLength(9);
    expect(idsOf(await api.differences(run, '?cause=UNEXPLAINED&type=MISSING_IN_TARGET'))).toEqual([
      1710, 2440,
    ]);
    expect(await api.differences(run, '?cause=UNEXPLAINED&column=created')).toEqual([]);
    expect(await api.send('GET', `${runPath(run)}/differences?cause=GREMLINS`)).toMatchObject({
      status: 400,
    });
    expect(await api.send('GET', `${runPath(run)}/differences?group=999`)).toMatchObject({ status: 404 });
  });

  test('the breakdown places the differences along the key order', async () => {
    const { parts, spans } = await api.ok('GET', `${runPath(run)}/breakdown`);
    expect(spans.reduce((sum, { count }) => sum + count, 0)).toBe(run.totalDifferences);
    expect(spans[0]).toMatchObject({ part: 0, firstKey: '10', differenceType: 'ROW_MISMATCH' });
    const last = spans.at(-1);
    expect(last).toMatchObject({ part: parts - 1, lastKey: '3000', differenceType: 'MISSING_IN_TARGET' });
    expect(await api.differences(run, `?group=${last.id}`)).toHaveLength(last.count);
  });

  test('each offered option does tolerate its cause', async () => {
    const offered = (await causesOf(run)).filter(({ tolerate, column }) => tolerate && column);
    expect(offered.map(({ cause }) => cause)).toEqual(['TIME_SHIFT', 'LETTER_CASE', 'WHITESPACE']);
    for (const { column, tolerate } of offered) {
      const again = await api.validate({ ...entity, options: tolerate.options });
      // A run that failed would list no column either.
      expect(again.differencesByColumn).not.toEqual([]);
      expect(again.differencesByColumn.map((counted) => counted.column)).not.toContain(column);
    }
  });

  test('a masked column gives away neither values nor its cause', async () => {
    const viewer = await api.addUser('VIEWER');
    const maskedColumns = ['status', 'stock', 'id'].map((column) => ({
      table: 'items',
      column,
      roles: ['VIEWER'],
    }));
    await api.ok('PUT', `/api/connections/${pipeline.sourceConnectionId}/policy`, { maskedColumns });
    const causes = await causesOf(run, '', viewer);
    expect(briefly(causes).slice(-2)).toEqual(['UNEXPLAINED status 30', 'UNEXPLAINED stock 8']);
    const { spans } = await viewer.ok('GET', `${runPath(run)}/breakdown`);
    expect(JSON.stringify([causes, spans])).not.toMatch(/PAID|OPEN|2010|2860|3000/);
    expect(await viewer.differences(run, '?cause=NULL_REPLACED')).toEqual([]);
    expect(await viewer.differences(run, `?group=${causes.at(-1).id}`)).toHaveLength(8);
    const { id } = (await causesOf(run)).find(({ cause }) => cause === 'NULL_REPLACED');
    expect(await viewer.send('GET', `${runPath(run)}/differences?group=${id}`)).toMatchObject({
      status: 404,
    });
  });

  test('counts fall as fixes land, also when only one column is fixed', async () => {
    const { items } = await api.ok('GET', `${runPath(run)}/differences/ids?cause=TIME_SHIFT&limit=40`);
    await api.reconcile(run, { differenceIds: items.map(({ id }) => id), columns: ['created', 'name'] });
    const causes = await causesOf(run);
    expect(causes[0]).toMatchObject({
      count: 60,
      found: 100,
      explanation: expect.stringContaining('in 60 rows'),
    });
    expect(briefly(causes).slice(1)).toEqual(PLANTED.slice(1).filter((line) => !line.startsWith('ENCODING')));
    expect(await api.differences(run, '?cause=TIME_SHIFT')).toHaveLength(60);
    expect(briefly(await causesOf(run, '?includeFixed=true'))).toContain('ENCODING name 0');
  });
});

test("each difference is marked against the entity's earlier runs", async () => {
  const { source, target } = await createItems(40, 10);
  const entity = await api.addEntity(await api.addPipeline(source, target));
  const marksOf = async (run) =>
    (await api.differences(run)).map((difference) => `${idsOf([difference])} ${difference.recurrence}`);

  await api.validate({ ...entity, options: { countOnly: true } });
  await api.validate({ ...entity, queryOptions: { whereConditionSource: 'no_such_column = 1' } });
  const capped = await api.validate({ ...entity, options: { maxEmittedDifferences: 2 } });
  expect(await marksOf(capped)).toEqual(['10 NEW', '20 NEW']);
  expect((await api.ok('GET', `${runPath(capped)}/breakdown`)).recurrences).toEqual([]);

  const full = await api.validate(entity);
  expect(await marksOf(full)).toEqual(['10 PERSISTING', '20 PERSISTING', '30 UNKNOWN', '40 UNKNOWN']);

  await target.run('UPDATE items SET v = 20 WHERE id = 20');
  const mended = await api.validate(entity);
  await api.reconcile(mended, { differenceIds: [(await api.differences(mended))[0].id] });
  await api.validate({
    ...entity,
    queryOptions: { whereConditionSource: 'id < 5', whereConditionTarget: 'id < 5' },
  });
  await target.run('UPDATE items SET v = 0 WHERE id IN (7, 10)', 'DELETE FROM items WHERE id = 20');
  const last = await api.validate(entity);
  expect(await marksOf(last)).toEqual(['7 NEW', '10 BACK', '20 BACK', '30 PERSISTING', '40 PERSISTING']);
  expect(idsOf(await api.differences(last, '?recurrence=BACK'))).toEqual([10, 20]);
  expect((await api.ok('GET', `${runPath(last)}/breakdown`)).recurrences).toEqual([
    { recurrence: 'NEW', count: 1 },
    { recurrence: 'PERSISTING', count: 2 },
    { recurrence: 'BACK', count: 2 },
  ]);
});
