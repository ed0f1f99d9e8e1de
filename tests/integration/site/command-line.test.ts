import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { dropDatabases } from '../../support/databases';
import { NAME } from '../../support/jargon';
import { createItems, createShop } from '../../support/shop';
import { runCli, startCli, until } from '../../support/site';

let shop;
beforeAll(async () => {
  shop = await createShop();
  await shop.target.run('CREATE TABLE load_log (id int)');
});
afterAll(dropDatabases);

const compare = (...flags: string[]) => runCli(['compare', shop.source.url, shop.target.url, ...flags]);

test('with no table it compares them all, side by side, and exits 1 on differences', async () => {
  const { code, stdout, stderr } = await compare();
  expect([code, stderr]).toEqual([1, '']);
  expect(stdout).toMatch(
    /✓ Customer → customer {2}No differences found; 1 value tolerated.*\n +Values tolerated \(City\)/,
  );
  expect(stdout).toMatch(/TrackId=12 +Composer +"" +│ NULL\n/);
  expect(stdout).toMatch(/TrackId=20 +\(source only\) +"Track 20".*│ \(not in target\)/);
  expect(stdout).toContain('3 tables: 2 matching, 1 with differences; 40 values tolerated');
  expect(stdout).toContain('Only the target has 1 table, not compared: load_log');
});

test('among several tables, a flag that names a column holds for those that have it', async () => {
  const { code, stdout } = await compare(
    ...[
      '--map',
      'Composer=',
      '--key',
      'City',
      '--columns',
      'Composer,Name',
      '--epoch-unit',
      'Milliseconds=millis',
    ],
    ...['--filter', '{"clauses":[{"column":"CustomerId","operation":"Greater","value":"0"}]}'],
    ...['--field-functions', '{"name":{"type":"Upper"}}', '--json'],
  );
  expect(code).toBe(1);
  expect(JSON.parse(stdout).runs).toMatchObject([
    { table: 'Customer', comparisonKey: ['City'], errorCode: null, scope: { filtered: true } },
    { table: 'PlaylistTrack', status: 'COMPLETED', scope: { filtered: false, uncomparedColumns: [] } },
    {
      table: 'Track',
      comparisonKey: ['TrackId'],
      found: { totalDifferences: 41 },
      scope: { uncomparedColumns: ['Composer', 'UnitPrice', 'AddedAt', 'Milliseconds'] },
    },
  ]);
  const slip = await compare('--map', 'Composer=', '--map', 'Komposer=');
  expect([slip.code, slip.stderr]).toEqual([2, expect.stringContaining('"--map Komposer="')]);
});

test('a table that only the target has is named, and is no difference', async () => {
  const { code, stdout } = await compare('--count-only', '--json');
  expect([code, JSON.parse(stdout).targetOnlyTables]).toEqual([0, ['load_log']]);
});

test('--jsonl prints every difference and a summary, and --json the true totals of what it cuts short', async () => {
  const { source, target } = await createItems(50_010, 1);
  await source.run('CREATE TABLE lonely (id int)');
  const [lines, json] = await Promise.all(
    ['--jsonl', '--json'].map((flag) => runCli(['compare', source.url, target.url, flag])),
  );
  const printed = lines.stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect([lines.code, json.code, printed.length]).toEqual([1, 1, 50_013]);
  expect(printed.slice(50_009)).toMatchObject([
    { table: 'items', differenceType: 'ROW_MISMATCH', keyJson: expect.stringContaining('"50010"') },
    { summary: { table: 'items', totalDifferences: 50_010, errorCode: null } },
    { table: 'lonely', differenceType: 'SCHEMA_MISMATCH' },
    { summary: { table: 'lonely', totalDifferences: 1 } },
  ]);
  expect(
    JSON.parse(json.stdout).runs.map((run) => [
      run.totalDifferences,
      run.differences.length,
      run.differencesTruncated,
    ]),
  ).toEqual([
    [50_010, 50_000, true],
    [1, 1, false],
  ]);
});

test('a URL can come from a variable, and a password from where its own client looks', async () => {
  const [source, target] = [new URL(shop.source.url), new URL(shop.target.url)];
  const [MYSQL_PWD, user] = [decodeURIComponent(source.password), `reader_${target.pathname.slice(1)}`];
  const secret = 'se:cret\\';
  await shop.target.run(`CREATE ROLE ${user} LOGIN PASSWORD '${secret}' IN ROLE pg_read_all_data`);
  const HOME = mkdtempSync(join(tmpdir(), 'rowproof-home-'));
  onTestFinished(() => shop.target.run(`DROP ROLE ${user}`).then(() => rmSync(HOME, { recursive: true })));
  [source.password, target.password, target.username] = ['', '', user];
  const file = join(HOME, '.pgpass');
  const lines = ['# *:*:*:*:no', '*:1:*:*:no', `*:${target.port}:*:${user}:se\\:cret\\\\:more`, '*:*:*:*:no'];
  writeFileSync(file, lines.join('\r\n'), { mode: 0o600 });
  async function run(env: object, from = 'env:FROM') {
    const all = {
      FROM: source.href,
      TO: target.href,
      MYSQL_PWD,
      HOME,
      PGPASSWORD: '',
      PGPASSFILE: '',
      ...env,
    };
    const { code, stdout, stderr } = await runCli(['compare', from, 'env:TO', '--table', 'Customer'], all);
    for (const hidden of [secret, MYSQL_PWD]) expect(stdout + stderr).not.toContain(hidden);
    return code === 0 ? 'matches' : stderr;
  }

  expect(await run({})).toBe('matches');
  expect(await run({ HOME: tmpdir(), PGPASSFILE: file, FROM: shop.source.url, MYSQL_PWD: 'no' })).toBe(
    'matches',
  );
  expect(await run({ PGPASSWORD: 'no' })).toMatch(/Target: .* refused the user name or password/);
  chmodSync(file, 0o644);
  expect(await run({})).toMatch(
    /must be a plain file with mode 0600.*asks for a password, and none was given/s,
  );
  expect(await run({ PGPASSWORD: secret })).toBe('matches');
  expect(await run({ TO: '' })).toContain('Target: The variable TO is empty or not set');
  expect(await run({}, `env:${shop.source.url}`)).toContain('give the name of a variable');
  expect(await run({ FROM: `${MYSQL_PWD}.` })).toContain('Source: The connection URL must start with');
});

test('--json prints one document and nothing else', async () => {
  const { code, stdout } = await compare(
    '--table',
    'Track',
    '--table',
    'Customer',
    '--json',
    '--options',
    '{"comparisonProfile":"STRICT"}',
  );
  const { runs } = JSON.parse(stdout);
  expect(code).toBe(1);
  expect(runs).toMatchObject([
    { table: 'Track', totalDifferences: 5 },
    { table: 'Customer', status: 'COMPLETED_WITH_WARNINGS', rowMismatchesCount: 1 },
  ]);
  expect(runs[1].differences).toMatchObject([
    { differenceType: 'ROW_MISMATCH', keyJson: '{"CustomerId":{"type":"Integer","value":"1"}}' },
  ]);
});

test.each([
  [0, ['--table', 'Customer'], /No differences found; 1 value tolerated {2}/],
  [1, ['--table', 'Track', '--lossless'], /Rows that differ: 39/],
  [1, ['--table', 'Customer', '--strict'], /"Lyon·" +│ "Lyon"/],
  [0, ['--table', 'Track', '--count-only'], /Both sides count 40 rows/],
  [0, ['--table', 'Track', '--where', 'milliseconds < 3000'], /in the filtered rows/],
  [
    0,
    [
      '--table',
      'Track',
      '--columns',
      'AddedAt',
      '--filter',
      '{"clauses":[]}',
      '--where',
      'milliseconds < 20000',
    ],
    /4 columns not compared/,
  ],
  [1, ['--table', 'Customer', '--field-functions', '{"city":{"type":"Upper"}}'], /2 differences/],
  [
    1,
    [
      '--table',
      'Customer',
      '--target-table',
      'playlist_track',
      '--key',
      'CustomerId',
      '--map',
      'CustomerId=track_id',
    ],
    /\(schema\) +City/,
  ],
  [2, ['--table', 'Track', '--table', 'Nope'], /no table "Nope"/],
  [2, ['--table', 'Track', '--key', 'Nope'], /no column "Nope"/],
  [2, ['--where', '1; SELECT 2'], /semicolons/],
  [2, ['--options', '{'], /--options is not valid JSON/],
  [2, ['--max-differences', 'many'], /--max-differences must be a whole number/],
  [
    1,
    ['--table', 'Track', '--max-differences', '15,000', '--show', '1,000'],
    /5 differences found[^]*TrackId=41/,
  ],
  [2, ['--float-absolute-tolerance', '1,500'], /--float-absolute-tolerance must be written with no comma/],
  [2, ['--options', '{"fetchSize":0}'], /options.fetchSize must be a whole number/],
  [1, ['--table', 'Customer', '--comparison-profile', 'strict'], /1 difference found/],
  [0, ['--table', 'Customer', '--strict', '--string-mode', 'trim-ignore-case'], /No differences/],
  [1, ['--table', 'Track', '--options', '{"countOnly":true}', '--no-count-only'], /5 differences found/],
  [2, ['--target-table', 'track'], /needs exactly one --table/],
  [2, ['--colour'], /unknown option/],
])('exits %i with %j', async (expected, flags, message) => {
  const { code, stdout, stderr } = await compare(...flags);
  expect(stdout + stderr).toMatch(message);
  expect(stderr).not.toMatch(/\n +at /);
  expect(stdout).not.toMatch(NAME);
  expect(code).toBe(expected);
});

test('a wrong password names the side but not the password, also with --json', async () => {
  const wrong = String(Object.assign(new URL(shop.source.url), { password: 'wrong-Secret' }));
  const { code, stdout, stderr } = await runCli(['compare', wrong, shop.target.url, '--json']);
  expect(code).toBe(2);
  expect(JSON.parse(stdout)).toMatchObject({ runs: [], error: { code: 'AUTHENTICATION_FAILED' } });
  expect(stderr).toMatch(/^rowproof: Source: .* refused the user name or password/);
  expect(stdout + stderr).not.toContain('wrong-Secret');
});

test('an interrupt exits 2 and leaves no query on the server', async () => {
  const started = startCli([
    'compare',
    shop.source.url,
    shop.target.url,
    '--table',
    'Track',
    '--json',
    '--where-target',
    'pg_sleep(500) IS NOT NULL',
  ]);
  const sleeping = () =>
    shop.target.value(
      "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'",
    );
  await until('the query', async () => (await sleeping()) === '1');
  started.child.kill('SIGINT');
  expect(await started.exited).toBe(2);
  expect(JSON.parse(started.stdout).runs).toMatchObject([{ status: 'CANCELLED' }]);
  await until('no query', async () => (await sleeping()) === '0');
});

test('a source table with no target is a difference', async () => {
  const { source, target } = await createShop();
  await source.run('DROP TABLE Track', 'CREATE TABLE Genre (GenreId INT PRIMARY KEY)');
  const { code, stdout } = await runCli(['compare', source.url, target.url, '--json']);
  expect(code).toBe(1);
  expect(JSON.parse(stdout).runs.find(({ table }) => table === 'Genre')).toMatchObject({
    status: 'COMPLETED_WITH_WARNINGS',
    schemaDifferencesCount: 1,
  });
});
