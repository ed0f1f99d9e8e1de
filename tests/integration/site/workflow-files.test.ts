import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createDatabase, dropDatabases, engines } from '../../support/databases';
import { createShop } from '../../support/shop';
import { borrowSite } from '../../support/shared-site';
import { ADMIN, runCli, startCli, until, whenPrinted } from '../../support/site';

const ROWS = 'validationConfiguration: { rowValidation: true }\n';
const tables = (...names: string[]) =>
  `tables:\n${names.map((name) => `  - fullyQualifiedName: ${name}\n`).join('')}`;

let site, admin, urls: string[], pipelineId: string, folder: string;
beforeAll(async () => {
  const [started, shop] = await Promise.all([borrowSite(), createShop()]);
  await shop.source.run('CREATE TABLE Lonely (id INT PRIMARY KEY)');
  [site, admin, urls] = [started, started.admin, [shop.source.url, shop.target.url]];
  mkdirSync(join(site.dataDirectory, 'files'), { recursive: true });
  pipelineId = (await admin.addPipeline(shop.source, shop.target)).id;
  folder = mkdtempSync(join(tmpdir(), 'rowproof-workflows-'));
});
afterAll(async () => {
  await dropDatabases();
  await site.stop();
  rmSync(folder, { recursive: true });
});

const ended = ({ id }) =>
  until('the workflow', () => admin.ok('GET', `/api/workflows/${id}`).then((run) => run.endedAt && run));
const runCount = async () => (await admin.ok('GET', '/api/workflows')).total;

describe('submitting a file', () => {
  test('answers with its warnings, and keeps its text', async () => {
    const yaml = `\uFEFF${tables('PlaylistTrack')}    indexColumnLst: [a]\n`.replaceAll('\n', '\r\n');
    const started = await admin.ok('POST', '/api/workflows', { pipelineId, yaml });
    expect(started.warnings).toEqual([
      { line: 3, column: 5, message: expect.stringContaining('"indexColumnList"') },
    ]);
    expect(await ended(started)).toMatchObject({
      name: 'Shop',
      status: 'COMPLETED',
      tables: [
        { name: 'PlaylistTrack', schema: 'SUCCESS', metrics: 'SUCCESS', rows: null, overall: 'SUCCESS' },
      ],
    });
    const path = `/api/workflows/${started.id}`;
    expect(await admin.ok('GET', `${path}/yaml`)).toEqual({ yaml });
    await admin.ok('PATCH', path, { name: 'Before the cut-over' });
    expect((await admin.ok('GET', path)).name).toBe('Before the cut-over');
  });

  test.each([
    [400, 'Line 2, column 1: Tabs', { yaml: 'tables:\n\t- a' }],
    [400, 'Line 3, column 1: The key "typo"', { yaml: `${tables('Track')}typo: 1`, strict: true }],
    [
      400,
      'Line 3, column 5: The source WHERE',
      { yaml: `${tables('Track')}    whereClause: 1; DELETE FROM Track` },
    ],
    [400, 'NUL character', { yaml: `${tables('Track')}# \0` }],
    [400, 'yaml is required', {}],
    [404, 'no pipeline', { yaml: tables('Track'), pipelineId: 'gone' }],
    [413, 'at most 5 MB', { yaml: '#'.repeat((5 << 20) + 1) }],
  ])('refuses with %i and "%s", and starts nothing', async (status, cause, request) => {
    const before = await runCount();
    const answer = await admin.send('POST', '/api/workflows', { pipelineId, ...request });
    expect([answer.status, answer.body.error.message]).toEqual([status, expect.stringContaining(cause)]);
    expect(await runCount()).toBe(before);
  });

  test('takes a file of 5 MB that JSON doubles', async () => {
    const yaml = `${tables('PlaylistTrack')}#`.padEnd(5 << 20, '"');
    const started = await admin.ok('POST', '/api/workflows', { pipelineId, yaml });
    expect((await ended(started)).status).toBe('COMPLETED');
  });
});

test('a Manager saves a workflow, an Operator runs it, and its runs outlive it', async () => {
  const [manager, operator] = [await admin.addUser('MANAGER'), await admin.addUser('OPERATOR')];
  const file = { name: 'Nightly', pipelineId, yaml: tables('Track') };
  const path = `/api/saved-workflows/${(await manager.ok('POST', '/api/saved-workflows', file)).id}`;
  expect((await manager.send('PATCH', path, { name: 'Broken', yaml: 'tables: [' })).status).toBe(400);
  expect((await operator.send('PATCH', path, { yaml: tables('Customer') })).status).toBe(403);
  expect((await operator.send('POST', '/api/workflows', file)).status).toBe(403);
  expect(await operator.ok('GET', path)).toMatchObject({ ...file, tableCount: 1, updatedBy: manager.email });

  const saved = await manager.ok('PATCH', path, { yaml: tables('PlaylistTrack', 'Customer') });
  const run = await ended(await operator.ok('POST', `${path}/run`));
  expect(run).toMatchObject({ name: 'Nightly', startedBy: operator.email, counts: { total: 2 } });

  await manager.ok('DELETE', path);
  expect((await operator.send('POST', `${path}/run`)).status).toBe(404);
  expect((await admin.ok('GET', `/api/workflows?savedWorkflowId=${saved.id}`)).items).toMatchObject([
    { id: run.id },
  ]);
});

describe('a generated workflow', () => {
  async function generateAndRun(id: string, user = admin) {
    const { yaml } = await user.ok('GET', `/api/pipelines/${id}/workflow`);
    const run = await ended(await user.ok('POST', '/api/workflows', { pipelineId: id, yaml, strict: true }));
    return { yaml, rows: run.tables.map(({ name, rows, error }) => `${name} ${error ?? rows}`) };
  }

  test('covers every table that its author may see', async () => {
    const { source, target } = await createShop();
    await source.run('CREATE TABLE Secret (id INT)', 'CREATE TABLE `a.b: #c` (id INT PRIMARY KEY)');
    await target.run('CREATE TABLE "a.b: #c" (id int PRIMARY KEY)');
    const pipeline = await admin.addPipeline(source, target);
    await admin.ok('PUT', `/api/connections/${pipeline.sourceConnectionId}/policy`, {
      deniedTables: [{ table: 'Secret', roles: ['MANAGER'] }],
    });
    const { rows } = await generateAndRun(pipeline.id, await admin.addUser('MANAGER'));
    expect(rows.toSorted()).toEqual([
      '"a.b: #c" SUCCESS',
      'Customer FAILURE',
      'PlaylistTrack SUCCESS',
      'Track FAILURE',
    ]);
  });

  test.each(engines)("keeps an entity's key, mapping, filter and functions, from %s", async (engine) => {
    const source = await createDatabase(
      engine,
      [
        'CREATE TABLE people (code INT NOT NULL, nick VARCHAR(9), kind VARCHAR(9), born DATE, pin INT)',
        `INSERT INTO people VALUES (1, 'ann', 'it''s', '2001-01-01', 1), (2, 'bob', 'IT''S', '2001-01-01', 2),
          (3, 'cyd', 'it''s', '1999-01-01', 3), (4, 'd%e', 'it''s', '2001-01-01', 4), (5, 'eve', 'x', '2002-01-01', 5)`,
      ],
      { folder: join(site.dataDirectory, 'files') },
    );
    const target = await createDatabase('postgresql', [
      'CREATE TABLE folk (code int NOT NULL, handle varchar(9), kind varchar(9), born date, loaded timestamp)',
      "INSERT INTO folk VALUES (1, 'ANN', 'it''s', '2001-01-01', now()), (5, 'EVE', 'x', '2002-01-01', now())",
    ]);
    const pipeline = await admin.addPipeline(source, target);
    await admin.addEntity(pipeline, {
      sourceTable: 'people',
      targetTable: 'folk',
      key: ['code'],
      columnMapping: { nick: 'handle', pin: null },
      fieldFunctions: { handle: { type: 'Upper' }, loaded: { type: 'LocalTs' } },
      filter: {
        clauses: [
          { column: 'kind', operation: 'In', value: ["it's", 'x'] },
          { column: 'born', operation: 'After', value: '2000-06-01' },
          { column: 'nick', operation: 'NotContains', value: '%' },
        ],
      },
    });
    const { yaml, rows } = await generateAndRun(pipeline.id);
    expect(rows).toEqual(['people SUCCESS']);
    expect(yaml).toContain('# loaded is left out');
    await target.run("INSERT INTO folk VALUES (2, 'BOB', 'IT''S', '2001-01-01', now())");
    expect((await generateAndRun(pipeline.id)).rows).toEqual(['people FAILURE']);
  });
});

describe('rowproof workflow', () => {
  const settings = () => ({ ROWPROOF_URL: site.url, ROWPROOF_TOKEN: ADMIN.token });
  function command(content: string | Buffer, ...flags: string[]) {
    const path = join(folder, 'checks.yaml');
    writeFileSync(path, content);
    return ['workflow', 'run', path, '--pipeline', pipelineId, ...flags];
  }

  test('exits 1 on differences, and reports each level in text and JUnit', async () => {
    const report = join(folder, 'reports', 'junit.xml');
    const { code, stdout, stderr } = await runCli(
      command(ROWS + tables('Track', 'PlaylistTrack'), '--watch', '--junit', report),
      settings(),
    );
    expect([code, stderr]).toEqual([1, '']);
    expect(stdout).toMatch(/✓ PlaylistTrack +Schema: Success +Metrics: Success +Rows: Success/);
    expect(stdout).toContain('Rows: Not in target  TrackId="20"');
    expect(stdout).toContain('1 of 2 tables failed; 39 values tolerated');
    const xml = readFileSync(report, 'utf8');
    expect(xml).toContain('<testsuite name="PlaylistTrack" tests="3" failures="0" errors="0" skipped="0"');
    expect(xml).toContain('<testcase classname="Track" name="Rows"><failure message="Mismatch');
    expect(xml).toContain('target &#34;&#60;b&#62;Track 7&#60;/b&#62;&#34;');
  });

  test('prints one JSON document, for a UTF-16 file from Windows too', async () => {
    const content = Buffer.from(
      `\uFEFF${tables('PlaylistTrack')}typo: 1\n`.replaceAll('\n', '\r\n'),
      'utf16le',
    );
    const { code, stdout, stderr } = await runCli(command(content, '--watch', '--json'), settings());
    expect([code, JSON.parse(stdout)]).toMatchObject([
      0,
      { name: 'checks.yaml', tables: [{ overall: 'SUCCESS' }] },
    ]);
    expect(stderr).toContain('warning: Line 3, column 1');
  });

  test.each([
    [1, 'a table that the target lacks', tables('Lonely'), ['--watch'], {}, /✗ Lonely/],
    [
      2,
      'a task error beside a mismatch',
      tables('Track', 'Nowhere'),
      ['--watch'],
      {},
      /No verdict on 1 of 2 tables, and 1 failed/,
    ],
    [
      2,
      'a warning under --strict',
      `${tables('Track')}typo: 1`,
      ['--strict'],
      {},
      /Line 3, column 1: The key "typo"/,
    ],
    [
      2,
      'a broken file, as JSON',
      'tables: 1',
      ['--json'],
      {},
      /^\{"error":\{"code":"INVALID_INPUT","message":"Line 1, column 9/,
    ],
    [2, 'a wrong token', tables('Track'), [], { ROWPROOF_TOKEN: 'wrong' }, /token is not valid/],
    [2, 'no address', tables('Track'), [], { ROWPROOF_URL: '' }, /Set ROWPROOF_URL/],
  ])('exits %i for %s', async (exitCode, _, yaml, flags, env, output) => {
    const { code, stdout, stderr } = await runCli(command(yaml, ...flags), { ...settings(), ...env });
    expect([code, stdout + stderr]).toEqual([exitCode, expect.stringMatching(output)]);
  });

  const here = (content: string, ...flags: string[]) =>
    runCli([...command(content).slice(0, 3), '--source', 'env:FROM', '--target', urls[1], ...flags], {
      FROM: urls[0],
    });

  test('gives the same results and reports with no server', async () => {
    const file = `${ROWS}${tables('Lonely', 'Nowhere', 'Customer', 'PlaylistTrack', 'Track')}    targetPartitionSizeRows: 15\n`;
    const [served, local] = [join(folder, 'served.md'), join(folder, 'local.md')];
    const expected = await runCli(command(file, '--json', '--markdown', served), settings());
    const found = await here(file, '--json', '--markdown', local);
    const [want, got] = [expected, found].map(({ stdout }) => JSON.parse(stdout));
    const lasting = (tables) => tables.map((table) => ({ ...table, runId: 0, startedAt: 0, endedAt: 0 }));
    expect([found.code, found.stderr, lasting(got.tables)]).toEqual([2, '', lasting(want.tables)]);
    expect(Object.keys(got).sort()).toEqual(Object.keys(want).sort());
    expect(got).toMatchObject({ status: want.status, counts: want.counts, toleratedValues: 39 });
    expect(readFileSync(local, 'utf8')).toBe(readFileSync(served, 'utf8'));
  });

  test('with no server stops early, says that it remembers nothing, and refuses bad SQL at once', async () => {
    const stopping = `validationConfiguration: { rowValidation: true, maxFailedRowsNumber: 1, earlyStoppingForRowHashing: true }
synchronization: { strategy: checksum }\ntargetPartitionSizeRows: 10\n`;
    const { code, stdout } = await here(stopping + tables('Track'));
    expect(code).toBe(1);
    for (const line of [
      'Rows: Mismatch  TrackId="3"',
      'synchronization has no memory',
      'More rows failed than the 1 row kept',
      'Early stopping left 3 partitions',
    ])
      expect(stdout).toContain(line);
    expect(await here(`${tables('Track')}    whereClause: 1; DELETE FROM Track`)).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining('Line 3, column 5: The source WHERE'),
    });
  });

  test('starts without waiting, watches later, and exits 2 when the run is cancelled', async () => {
    const started = await runCli(command(`affinity: nobody\n${tables('Track')}`, '--json'), settings());
    const { id } = JSON.parse(started.stdout);
    expect(started.code).toBe(0);
    const watching = startCli(
      ['workflow', 'watch', `${settings().ROWPROOF_URL}/workflows/runs/${id}`],
      settings(),
    );
    await admin.ok('POST', `/api/workflows/${id}/cancel`);
    expect(await watching.exited).toBe(2);
    expect(watching.stdout).toContain('The workflow was cancelled');
  });

  test('leaves the run alone when it is interrupted', async () => {
    const watching = startCli(command(`affinity: nobody\n${tables('Track')}`, '--watch'), settings());
    const [, id] = await whenPrinted(watching, /\/workflows\/runs\/(\S+)/);
    watching.child.kill('SIGINT');
    expect(await watching.exited).toBe(2);
    expect((await admin.ok('GET', `/api/workflows/${id}`)).status).toBe('PENDING');
  });
});
