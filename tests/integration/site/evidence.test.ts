import { createPublicKey } from 'node:crypto';
import { tmpdir } from 'node:os';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { openArchive } from '@/lib/engine/evidence/archive';
import { awkwardPair, EVERY_COLUMN } from '../../support/awkward';
import { dropDatabases, sqlEngines } from '../../support/databases';
import { dump, runScript } from '../../support/dump';
import { pairOf } from '../../support/engine';
import { unpack } from '../../support/evidence';
import { validateOrders } from '../../support/orders';
import { createItems, createShop } from '../../support/shop';
import { startSite } from '../../support/site';

let site, api;

beforeAll(async () => {
  site = await startSite({ env: { ROWPROOF_FILES_DIR: tmpdir(), ROWPROOF_KEPT_DIFFERENCES: '3000' } });
  api = site.admin;
});
afterAll(async () => {
  await site.stop();
  await dropDatabases();
});

async function validated({ source, target }, request = {}, definition?) {
  const pipeline = await api.addPipeline(source, target);
  const entity = await api.addEntity(pipeline, definition);
  return { pipeline, entity, run: await api.validate({ ...entity, ...request }) };
}
const exported = ({ jobId }, format, as = api) =>
  as.send('GET', `/data-comparison/runs/${jobId}/export?format=${format}`);
const holding = (table, rows) => [table, `INSERT INTO items VALUES ${rows}`];
const setPolicy = (id, policy) => api.ok('PUT', `/api/connections/${id}/policy`, policy);

describe.each(sqlEngines)('the SQL script, run by the client of %s', (engine) => {
  test('makes the target the source, on awkward and long values, and does nothing a second time', async () => {
    const pair = await awkwardPair(engine);
    const { text } = await exported((await validated(pair, EVERY_COLUMN)).run, 'sql');
    expect(text).toContain('2 inserts, 2 updates and 2 deletes');
    const rows = async (database) => (await dump(database)).filter((line) => !line.includes('setval'));
    for (let time = 0; time < 2; time++) {
      await runScript(pair.target, text);
      expect(await rows(pair.target)).toEqual(await rows(pair.source));
    }
  });

  test('swaps unique values, and leaves alone rows that changed or gained children since', async () => {
    const table = 'CREATE TABLE items (id INT PRIMARY KEY, code VARCHAR(20) NOT NULL UNIQUE)';
    const pair = await pairOf(
      holding(table, "(1, 'b'), (2, 'a'), (3, 'new'), (4, 'missing')"),
      [
        ...holding(table, "(1, 'a'), (2, 'b'), (3, 'old'), (5, 'extra'), (6, 'parent'), (7, 'gone')"),
        'CREATE TABLE parts (item INT, FOREIGN KEY (item) REFERENCES items (id) ON DELETE CASCADE)',
      ],
      ['sqlite', engine],
    );
    const { text } = await exported((await validated(pair)).run, 'sql');
    await pair.target.run(
      'UPDATE items SET code = UPPER(code) WHERE id IN (3, 5)',
      "INSERT INTO items VALUES (4, 'arrived')",
      'INSERT INTO parts VALUES (6)',
    );
    await runScript(pair.target, text);
    expect((await pair.target.rows('SELECT code FROM items ORDER BY id')).join(' ')).toBe(
      'b a OLD arrived EXTRA parent',
    );
  });
});

test('the script says that it deletes through a view', async () => {
  const pair = await pairOf(
    holding('CREATE TABLE items (id INT PRIMARY KEY)', '(1)'),
    [
      'CREATE TABLE whole (id INT PRIMARY KEY, own INT)',
      'CREATE VIEW items AS SELECT id FROM whole',
      'INSERT INTO whole VALUES (1, 7), (2, 8)',
    ],
    ['sqlite', 'postgresql'],
  );
  const { text } = await exported((await validated(pair)).run, 'sql&allowCascade=true');
  expect(text).toContain('1 delete could lose what the view "items" does not show');
});

test('the script inserts uncompared columns, and holds no value that its reader may not see', async () => {
  const table =
    'CREATE TABLE items (id VARCHAR(40) PRIMARY KEY, qty INT, card VARCHAR(20), memo VARCHAR(20))';
  const key = 'x\nDROP TABLE items;';
  const pair = await pairOf(
    holding(
      table,
      `('a', 1, 'card-a', 'memo-a'), ('b', 2, 'card-b', 'memo-b'), ('${key}', 3, 'card-x', 'memo-x')`,
    ),
    holding(
      table,
      "('a', 9, 'card-a', 'memo-a'), ('b', 2, 'card-old', 'memo-b'), ('c', 4, 'card-c', 'memo-c')",
    ),
    ['sqlite', 'postgresql'],
  );
  const { pipeline, run } = await validated(pair, { columns: ['qty', 'card'] });
  const [viewer, manager] = [await api.addUser('VIEWER'), await api.addUser('MANAGER')];
  expect((await exported(run, 'sql', manager)).text).toContain('memo-x');
  expect(await exported(run, 'sql', viewer)).toMatchObject({
    status: 200,
    text: expect.not.stringContaining('memo-'),
  });

  await setPolicy(pipeline.sourceConnectionId, {
    maskedColumns: [{ table: 'items', column: 'card', roles: ['MANAGER'] }],
  });
  for (const format of ['csv', 'jsonl', 'sql', 'html'])
    expect(await exported(run, format, manager)).toMatchObject({
      status: 200,
      text: expect.not.stringContaining('card-'),
    });
  const { text } = await exported(run, 'sql', manager);
  expect(text).toContain('INCOMPLETE: 2 differences are left out');
  await runScript(pair.target, text);
  expect((await pair.compare()).brief).toEqual(['ROW_MISMATCH b card', `MISSING_IN_TARGET ${key}`]);

  await setPolicy(pipeline.sourceConnectionId, { deniedTables: [{ table: 'items', roles: ['MANAGER'] }] });
  for (const format of ['csv', 'jsonl', 'sql', 'html'])
    expect((await exported(run, format, manager)).status).toBe(403);
  const report = await manager.send('GET', `/api/pipelines/${pipeline.id}/export`);
  expect(report.text).toContain('hides the causes, rows and fixes');
  expect(report.text).not.toContain('card-');
});

test('a mass delete takes consent, and long exports hold every row', async () => {
  const { source, target } = await createItems(3000, 10_000);
  await source.run('DELETE FROM items WHERE id > 100');
  const { run } = await validated({ source, target });
  expect((await exported(run, 'sql')).body.error.code).toBe('MASS_DELETE_REFUSED');
  expect(new Set((await exported(run, 'jsonl')).text.trimEnd().split('\n')).size).toBe(2900);
  expect((await exported(run, 'html')).text).toContain('The first 500 of 2,900 differences');
  await runScript(target, (await exported(run, 'sql&allowMassDelete=true')).text);
  expect(await target.value('SELECT count(*) FROM items')).toBe('100');
});

test('every export of a run that does not list all differences says so, and no other does', async () => {
  const { entity, run: unkept } = await validated(await createItems(3010, 1));
  const limited = await api.validate({ ...entity, options: { maxEmittedDifferences: 5 } });
  const where = { whereConditionSource: 'id <= 5', whereConditionTarget: 'id <= 5' };
  const whole = await api.validate({ ...entity, queryOptions: where });
  const lines = async (run, format) => (await exported(run, format)).text.trimEnd().split(/\r?\n/);

  for (const [run, code, count, words] of [
    [limited, 'DIFFERENCE_LIMIT_REACHED', 5, 'run stopped at its limit'],
    [unkept, 'DIFFERENCES_NOT_KEPT', 3000, 'run found more differences than it keeps'],
  ]) {
    const [csv, jsonl] = [await lines(run, 'csv'), await lines(run, 'jsonl')];
    expect([csv.length, jsonl.length]).toEqual([count + 2, count + 1]);
    expect(csv.at(-1)).toContain(`"INCOMPLETE",,,,,"${code}: the ${words}`);
    expect(JSON.parse(jsonl.at(-1))).toEqual({
      incomplete: { code, detail: expect.stringContaining(words) },
    });
    expect((await exported(run, 'sql')).text).toContain(`-- INCOMPLETE: the ${words}`);
    expect((await exported(run, 'html')).text).toContain(`<dt>Incomplete</dt><dd>The ${words}`);
  }
  for (const format of ['csv', 'jsonl', 'sql', 'html'])
    expect((await exported(whole, format)).text).not.toMatch(/incomplete/i);

  const [{ id }] = await api.differences(whole);
  await api.reconcile(whole, { differenceIds: [id] });
  expect(await lines(whole, 'jsonl')).toHaveLength(4);
  expect((await lines(whole, 'jsonl&state=FIXED')).map((line) => JSON.parse(line).id)).toEqual([id]);
  expect((await lines(whole, 'csv&state=ALL')).map((line) => line.split(',').at(-1)).join('')).toBe(
    '"state""FIXED""OPEN""OPEN""OPEN""OPEN"',
  );
  expect((await exported(whole, 'sql&state=FIXED')).status).toBe(400);
  expect((await exported(whole, 'html')).text).toContain('The run found 5 differences, and 4 are left.');
  expect((await exported(whole, 'html&state=FIXED')).text).toContain('Rows that differ (fixed)');

  await api.ok('PATCH', '/api/settings/retention', { differenceRuns: 1 });
  await api.validate({ ...entity, queryOptions: where });
  await api.ok('PATCH', '/api/settings/retention', { differenceRuns: 20 });
  expect((await exported(limited, 'html')).text).toContain('5 are left. Its differences have expired');
  expect((await exported(limited, 'csv')).status).toBe(409);
});

test('a long script frees each unique value before it takes it, however far apart their rows are', async () => {
  const table = 'CREATE TABLE items (id int PRIMARY KEY, code int NOT NULL UNIQUE, v int)';
  const rows = (from, to, code, v = 0) =>
    `INSERT INTO items SELECT n, ${code}, ${v} FROM generate_series(${from}, ${to}) n`;
  // The inserts take the codes of the updates, which take those of the deletes.
  const pair = await pairOf(
    [table, rows(1, 700, 'n'), rows(701, 1400, 'n'), rows(3001, 3700, 'n')],
    [table, rows(701, 1400, 'n - 700'), rows(1401, 2100, 'n - 700'), rows(3001, 3700, 'n', 1)],
    ['postgresql', 'postgresql'],
  );
  await runScript(pair.target, (await exported((await validated(pair)).run, 'sql')).text);
  expect((await pair.compare()).brief).toEqual([]);
});

test('reports say what was compared and what was not, by whom, and what was done about it', async () => {
  const shop = await createShop();
  const queryOptions = { whereConditionSource: 'TrackId < 50', whereConditionTarget: 'track_id < 50' };
  const request = { queryOptions, columns: ['Name', 'UnitPrice'], options: { stringMode: 'TRIM' } };
  const { pipeline, run } = await validated(shop, request, { sourceTable: 'Track' });
  await api.ok('POST', `/data-comparison/reconciliations/${(await api.reconcile(run)).body.id}/undo`);

  const { text } = await exported(run, 'html');
  for (const fact of [
    '4 differences found',
    'TrackId &lt; 50',
    '<b>Text: Trim surrounding whitespace</b> (changed)',
    '<code>Composer</code></td><td class="text">Left out',
    'Lost backslashes',
    `${run.startedAt.slice(0, 19).replace('T', ' ')} UTC by admin@example.com`,
    'Reconciled: 1 inserted, 2 updated, 1 deleted',
    'Undone: 4 restored',
    '&lt;b&gt;Track 7&lt;/b&gt;',
  ])
    expect(text).toContain(fact);
  expect(text).not.toMatch(/<script|<link|src=|url\(|href="[^#]/);

  const report = async () => (await api.send('GET', `/api/pipelines/${pipeline.id}/export?format=html`)).text;
  const playlists = await api.addEntity(pipeline, { sourceTable: 'PlaylistTrack' });
  expect(await report()).toMatch(
    /Differences found in 1 of 2 entities[^]*Never validated[^]*Lost backslashes/,
  );
  await api.reconcile(run);
  await api.validate({ pipelineId: pipeline.id, entityId: run.entityId, ...request });
  const counted = await api.validate({ ...playlists, options: { countOnly: true } });
  expect(await report()).toMatch(/Not everything has been shown to match.*2 checked in part/);
  expect((await exported(counted, 'html')).text).toContain('The run only counted rows.');
  expect((await exported(counted, 'sql')).status).toBe(409);
});

test('the audit log says who started, reconciled, undid and changed what, and can be filtered', async () => {
  const [manager, since] = [await api.addUser('MANAGER'), new Date().toISOString()];
  const { source, target } = await createItems(2, 1);
  const entity = await manager.addEntity(await manager.addPipeline(source, target, '100%_sure'));
  const run = await manager.validate(entity);
  const { id } = (await manager.reconcile(run, { reconcileAll: true, allowCascade: true })).body;
  await manager.ok('POST', `/data-comparison/reconciliations/${id}/undo`);
  await manager.ok('DELETE', `/data-comparison/runs/${run.jobId}`);
  // What is not found changes nothing, and is not listed.
  await manager.send('DELETE', `/data-comparison/runs/${run.jobId}`);

  const read = (query) => api.ok('GET', `/api/audit?${new URLSearchParams(query)}`);
  const { items } = await read({ actor: manager.email, since });
  expect(items.map(({ action }) => action).reverse()).toEqual(
    'createConnection createConnection createPipeline createEntities startRun startReconciliation startUndo deleteRun'.split(
      ' ',
    ),
  );
  expect(JSON.stringify(items)).not.toContain(new URL(target.url).password);
  expect((await read({ subjectId: id })).items.map(({ summary }) => summary)).toEqual([
    'Started to undo 2 writes to "items" on "100%_sure target"',
    'Started to reconcile 2 differences into "items" on "100%_sure target", with allowCascade',
  ]);
  const total = async (query) => (await read(query)).total;
  expect(await total({ action: 'createPipeline', search: '%_SURE' })).toBe(1);
  expect(await total({ action: 'createPipeline', search: '%' })).toBe(1);
  expect(await total({ actor: manager.email, before: since })).toBe(0);
  expect((await read({ actor: manager.email, limit: 2, offset: 7 })).items).toEqual([items[7]]);
  expect((await api.send('GET', '/api/audit?since=yesterday')).body.error.message).toContain('since');
});

test("a Manager signs off a PASS that is not out of date, and anyone gets evidence that holds nobody's masked value", async () => {
  const table = (more) =>
    `CREATE TABLE items (email VARCHAR(40) PRIMARY KEY NOT NULL, card VARCHAR(20) ${more}, n INT)`;
  const pair = await pairOf(
    holding(table("DEFAULT 'card-4111'"), "('ada@secret.example', 'a', 1), ('b', 'b', 2)"),
    holding(table(''), "('ada@secret.example', 'a', 7)"),
    ['sqlite', 'sqlite'],
  );
  const pipeline = await api.addPipeline(pair.source, pair.target);
  const [manager, viewer] = [await api.addUser('MANAGER'), await api.addUser('VIEWER')];
  const keys = await Promise.all([manager, viewer].map((as) => as.ok('GET', '/api/evidence/public-key')));
  expect(keys[0]).toEqual(keys[1]);
  async function evidenceOf(path, as = viewer) {
    const answer = await fetch(`${site.url}${path}/evidence`, {
      headers: { Authorization: `Bearer ${as.token}` },
    });
    const archive = Buffer.from(await answer.arrayBuffer());
    expect(openArchive(archive, createPublicKey(keys[0].publicKey))).toHaveProperty('manifest');
    return unpack(archive);
  }
  const signoff = () => validateOrders(api, pipeline, { signoff: true });
  const sign = async (path) => (await manager.send('POST', `${path}/sign-off`, {})).status;

  const filter = { clauses: [{ column: 'card', operation: 'NotEqual', value: 'card-5500' }] };
  const entity = await api.addEntity(pipeline, { sourceTable: 'items', filter });
  for (const entry of [{ kind: 'DEFAULT' }, { key: { email: 'ada@secret.example' } }])
    await manager.ok('POST', `/api/pipelines/${pipeline.id}/acceptances`, {
      ...entry,
      table: 'items',
      reason: entry.key ? 'As ada@secret.example asked' : 'Set by the application',
    });
  const failed = await signoff();
  expect(await sign(failed)).toBe(409);
  expect((await evidenceOf(failed)).manifest).toMatchObject({ verdict: 'FAIL', signedOff: null });
  await manager.ok('POST', `${failed}/reconciliation`, { reconcileAll: true });
  expect(await sign(failed)).toBe(409);

  const { suiteId } = await api.validate(entity);
  expect(await sign(`/api/suites/${suiteId}`)).toBe(409);
  expect((await evidenceOf(`/api/suites/${suiteId}`)).report).toContain('structure were not checked');

  const outdated = await signoff();
  const setOptions = (options) => api.ok('PATCH', `/api/pipelines/${pipeline.id}`, { options });
  await setOptions({ stringMode: 'TRIM' });
  expect(await sign(outdated)).toBe(409);
  const passed = await signoff();
  expect((await Promise.all([sign(passed), sign(passed)])).sort()).toEqual([200, 409]);
  await setOptions({});

  const { manifest, text } = await evidenceOf(passed);
  expect(manifest).toMatchObject({
    verdict: 'PASS',
    signedOff: { by: manager.email },
    servers: { target: { writtenDuringRun: false } },
    acceptances: [{ acceptedBy: manager.email, matched: 1 }, { matched: 1 }],
    repairs: [{ by: manager.email, table: 'items', inserted: 1, updated: 0 }],
  });
  const secrets = /ada@secret|card-4111|card-5500/g;
  expect(new Set(text.match(secrets)).size).toBe(3);
  const maskedColumns = ['email', 'card'].map((column) => ({ table: 'items', column, roles: ['VIEWER'] }));
  await setPolicy(pipeline.sourceConnectionId, { maskedColumns });
  const masked = await evidenceOf(passed, api);
  expect([masked.text.match(secrets), masked.manifest.verdict]).toEqual([null, 'PASS']);
  const { items } = await api.ok('GET', '/api/audit?action=signOffSuite');
  expect(items).toMatchObject([{ actor: manager.email }]);
});
