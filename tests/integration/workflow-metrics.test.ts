import { afterAll, beforeAll, expect, test } from 'vitest';
import {
  createDatabase,
  dropDatabases,
  type Engine,
  engines,
  series,
  sqlEngines,
} from '../support/databases';
import { validateEntry } from '../support/workflow-levels';

const databases = {};
let pair;

/** The same values in each database, of the kinds on which their aggregates disagree. */
function awkward(engine: Engine): string[] {
  const by = (mysql: string, postgresql: string, sqlite = postgresql) =>
    ({ mysql, mariadb: mysql, postgresql, sqlite })[engine];
  const bytes = (hex: string) => by(`X'${hex}'`, `'\\x${hex}'`, `X'${hex}'`);
  const double = by('double', 'double precision');
  return [
    `CREATE TABLE awkward (id int PRIMARY KEY, big bigint, word varchar(20), essay text, padded char(5), price decimal(12,6),
       huge ${double}, noisy ${double}, flag boolean, day date, moment ${by('datetime(3)', 'timestamp(3)')}, clock time,
       bytes ${by('blob', 'bytea', 'blob')}, doc json, blank int)`,
    `INSERT INTO awkward VALUES
       (1, 9223372036854775807, 'a', 'é', 'x', 0.000001, 1.7e308, 0.1, true, '2024-01-31', '2024-01-01 10:00:00.5', '01:00:00', ${bytes('6162')}, '{"a": 1}', NULL),
       (2, 9223372036854775806, 'A', 'e', 'x', 0.000002, 1.7e308, 0.2, false, '1999-12-31', '2024-01-01 10:00:00', '23:59:59', ${bytes('6142')}, '[]', NULL),
       (3, 9223372036854775801, 'a ', 'E', 'X', 0.000004, 1e-300, -0.3, true, NULL, NULL, NULL, NULL, NULL, NULL),
       (4, NULL, 'Z', '😀', NULL, NULL, -1e300, 1e-20, NULL, '2024-01-31', '2024-01-01 10:00:00', '01:00:00', ${bytes('6162')}, '1', NULL),
       (5, 9223372036854775790, '_', '', '', 0.000004, NULL, 0, true, NULL, NULL, NULL, NULL, NULL, NULL)`,
    `ALTER TABLE awkward ADD single ${by('float', 'real')}`,
    'UPDATE awkward SET single = id / 10.0',
    'CREATE TABLE amounts (id int PRIMARY KEY, amount decimal(10,2), label varchar(10))',
    `INSERT INTO amounts ${series(engine, 2000, "n, n, 'x'")}`,
  ];
}

beforeAll(async () => {
  for (const engine of sqlEngines) databases[engine] = await createDatabase(engine, awkward(engine));
  pair = { source: databases['mysql'], target: databases['postgresql'] };
  await pair.target.run(
    'CREATE TABLE nearly AS SELECT id, amount + CASE id WHEN 2000 THEN 0.5 ELSE 0 END AS amount, label FROM amounts',
    "CREATE TABLE short AS SELECT id, amount, CASE id WHEN 7 THEN NULL WHEN 8 THEN 'X' ELSE label END AS label FROM amounts WHERE id <> 1000",
  );
});
afterAll(dropDatabases);

const amounts = (targetName: string, root: object = {}) =>
  validateEntry(
    pair,
    { fullyQualifiedName: 'amounts', targetName },
    { validationConfiguration: {}, ...root },
  );

test.each([
  ...engines.flatMap((source) => engines.map((target) => [source, target])),
  ['mariadb', 'postgresql'],
])('identical data in %s and %s has equal metrics, even with no tolerance', async (source, target) => {
  const root = { comparisonConfiguration: { tolerance: 0 } };
  const found = await validateEntry(
    { source: databases[source], target: await createDatabase(target, awkward(target)) },
    'awkward',
    root,
  );
  expect(found.metrics).toEqual([]);
  const of = (column: string) =>
    Object.fromEntries(
      found.checks.filter((check) => check.column === column).map((check) => [check.metric, check.source]),
    );
  expect(of('word')).toEqual({ count: '5', null_count: '0', distinct_count: '5', min: 'A', max: 'a ' });
  expect(of('id')).toMatchObject({ sum: '15', avg: '3', min: '1', max: '5' });
  expect(Number(of('id').variance)).toBeCloseTo(2);
  expect(Number(of('big').variance)).toBeCloseTo(45.5);
  expect(Number(of('big').sum) / 4).toBeCloseTo(2 ** 63, -6);
  expect(of('huge').sum).toMatch(/^3399999\d{302}(?:\.|$)/);
});

test('a number within the tolerance warns, and beyond it fails', async () => {
  const moved = ['max', 'sum', 'avg', 'stddev', 'variance'];
  expect((await amounts('nearly')).metrics).toEqual(moved.map((metric) => `amount ${metric} WARNING`));
  const tight = await amounts('nearly', { comparisonConfiguration: { tolerance: 0.0001 } });
  expect(tight.metrics.filter((check) => check.endsWith('FAILURE'))).toEqual(['amount max FAILURE']);
  const fewer = await amounts('nearly', { validationConfiguration: { excludeMetrics: true } });
  expect(fewer.metrics).toEqual(['amount max WARNING']);
});

test('no tolerance forgives a lost row, a NULL or a changed letter', async () => {
  expect((await amounts('short')).metrics).toEqual(
    expect.arrayContaining([
      'table row_count FAILURE',
      'label null_count FAILURE',
      'label distinct_count FAILURE',
      'label min FAILURE',
    ]),
  );
});

test('a sum that NaN makes meaningless is a warning, not a success', async () => {
  await pair.target.run("CREATE TABLE odd AS SELECT 'NaN'::float8 AS x", 'CREATE TABLE odder AS TABLE odd');
  const entry = { fullyQualifiedName: 'odd', targetName: 'odder' };
  const found = await validateEntry({ source: pair.target, target: pair.target }, entry);
  expect(found.metrics).toEqual(['sum', 'avg', 'stddev', 'variance'].map((metric) => `x ${metric} WARNING`));
});

test('two instants that a wall clock shows as one time are no failure', async () => {
  await pair.source.run(
    'CREATE TABLE hourly (id int PRIMARY KEY, at datetime)',
    "INSERT INTO hourly VALUES (1, '2024-11-03 01:00:00'), (2, '2024-11-03 01:00:00')",
  );
  await pair.target.run(
    'CREATE TABLE hourly (id int PRIMARY KEY, at timestamptz)',
    "INSERT INTO hourly VALUES (1, '2024-11-03 01:00:00-04'), (2, '2024-11-03 01:00:00-05')",
  );
  const found = await validateEntry(pair, 'hourly', {}, { timeZone: 'America/New_York' });
  expect(found).toMatchObject({ metrics: ['at distinct_count WARNING'], rows: 'SUCCESS' });
  expect((await validateEntry(pair, 'hourly')).metrics).toContain('at distinct_count FAILURE');
});

test('custom metrics add, replace and remove', async () => {
  const metric = (name: string, metricQuery: string) => ({
    name,
    metricQuery,
    metricReturnDatatype: 'NUMBER',
  });
  const both = (datatype: string, replaceAll: boolean, ...metrics) => ({
    validationCustomMetrics: {
      source: [{ datatype, replaceAll, metrics }],
      target: [{ datatype, replaceAll, metrics }],
    },
  });
  const names = ({ checks }, column: string) =>
    checks.filter((check) => check.column === column).map((check) => check.metric);

  const replaced = await amounts(
    'nearly',
    both('DECIMAL', true, metric('cents', 'SUM("{{ col_name }}" % 1)')),
  );
  expect(names(replaced, 'amount')).toEqual(['cents']);
  expect(replaced.metrics).toEqual(['amount cents FAILURE']);
  const added = await amounts(
    'amounts',
    both('DEFAULT', false, metric('longest', 'MAX(LENGTH(CONCAT({{ col_name }})))'), metric('min', '')),
  );
  expect(names(added, 'label')).toEqual(['count', 'null_count', 'distinct_count', 'max', 'longest']);
  expect(added.metrics).toEqual([]);

  const source = [
    { datatype: 'INT', metrics: [metric('sum', 'SUM({{ col_name }}) * 2'), metric('lone', 'COUNT(*)')] },
  ];
  const oneSided = await amounts('amounts', { validationCustomMetrics: { source, target: [] } });
  expect(oneSided.metrics).toEqual(['id sum FAILURE']);
  expect(oneSided.notes.join()).toContain('"lone" was left out');
});
