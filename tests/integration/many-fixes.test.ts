/** PostgreSQL gets other SQL for many fixes than for a few. */
import { afterAll, beforeAll, expect, it } from 'vitest';
import { dropDatabases } from '../support/databases';
import { pairOf } from '../support/engine';
import { createPairs, fill } from './type-cases/case';
import { keyCases } from './type-cases/keys';
import { valueCases } from './type-cases/values';

let pairFor;
beforeAll(async () => void (pairFor = await createPairs()));
afterAll(dropDatabases);

const MANY = Array.from({ length: 52 }, (_, index) => index);

function oneForEachType(cases) {
  const intoPostgres = cases.filter(({ to }) => to === 'postgresql');
  return [...new Map(intoPostgres.map((one) => [one.types[1], one]))];
}

async function expectAllFixed(pair, count, request = {}) {
  const run = await pair.compare(request);
  expect(run.differences).toHaveLength(count);
  expect((await pair.reconcile(run)).skipped).toEqual([]);
  expect((await pair.compare(request)).brief).toEqual([]);
}

it.each(oneForEachType(valueCases))('one statement updates many values of %s', async (_, one) => {
  const all = [...one.values, ['NULL', 'NULL']];
  const pair = pairFor(one.from, one.to, one.table);
  const rows = [0, 1].map((side) => MANY.map((id) => `${id}, ${all[(id + side) % all.length][side]}`));
  await fill(pair, (side) => `id int PRIMARY KEY, v ${one.types[side]}`, rows);
  await expectAllFixed(pair, MANY.length);
});

it.each(oneForEachType(valueCases))('one statement inserts many values of %s', async (_, one) => {
  const all = [...one.values, ['NULL', 'NULL']];
  const pair = pairFor(one.from, one.to, `new_${one.table}`);
  const rowsOf = (side) => MANY.map((id) => `${id}, ${all[id % all.length][side]}`);
  await fill(pair, (side) => `id int PRIMARY KEY, v ${one.types[side]}`, [0, 1].map(rowsOf));
  await pair.target.run(`DELETE FROM new_${one.table}`);
  await expectAllFixed(pair, MANY.length);
});

/** The target notes each statement that inserts into it. */
function pairWithout(values, sourceType, targetType = sourceType) {
  const rows = MANY.map((id) => `(${id}, ${values[id] ?? 'NULL'})`);
  return pairOf(
    [`CREATE TABLE items (id int PRIMARY KEY, v ${sourceType})`, `INSERT INTO items VALUES ${rows.join()}`],
    [
      'CREATE DOMAIN brief AS varchar(3)',
      `CREATE TABLE items (id int PRIMARY KEY GENERATED ALWAYS AS IDENTITY, v ${targetType})`,
      'CREATE TABLE seen (statement text)',
      'CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO seen VALUES (current_query()); RETURN NULL; END $$',
      'CREATE TRIGGER note AFTER INSERT ON items EXECUTE FUNCTION note()',
    ],
    ['postgresql', 'postgresql'],
  );
}

const quoted = (...texts) => texts.map((text) => `$q$${text}$q$`);
const AWKWARD = quoted(
  '',
  'NULL',
  'null',
  ' a ',
  'a,b',
  '{a}',
  '}',
  '"',
  '\\',
  '\\"',
  "'",
  "\\'",
  '\n',
  'é😀',
  '","',
);

it.each([
  ['text', AWKWARD],
  ['varchar(9)', AWKWARD],
  ['char(9)', AWKWARD],
  ['json', quoted('{"a": "\\"\\\\", "a": 1}', 'null', '"NULL"', '[[1],[2]]')],
  ['jsonb', quoted('{"a": "\\"\\\\"}', 'null', '[1.50]')],
  ['numeric', quoted('1.500', '-0.000001', '1e40')],
  ['float4', quoted('0.1', '-0', 'NaN', '-Infinity', '1e-45', '3.4028235e38')],
  ['float8', quoted('0.1', '-0', 'Infinity', '5e-324')],
  ['bigint', quoted('-9223372036854775808', '0', '9223372036854775807')],
  ['boolean', quoted('t', 'f')],
  ['date', quoted('0001-01-01 BC', 'infinity', '12345-06-07')],
  ['time', quoted('24:00:00', '00:00:00.000001')],
  ['timestamp', quoted('0044-03-15 12:00:00 BC', '-infinity', '2024-02-29 01:02:03.40')],
  ['timestamptz', quoted('2024-10-27 02:30:00+02', 'infinity')],
  ['uuid', quoted('00000000-0000-0000-0000-0000000000ff')],
])('many rows of %s go in as arrays, and arrive as the source has them', async (type, values) => {
  const pair = await pairWithout(values, type);
  await expectAllFixed(pair, MANY.length);
  const dump = 'SELECT items::text FROM items ORDER BY id';
  expect(await pair.target.rows(dump)).toEqual(await pair.source.rows(dump));
  expect(await pair.target.rows('SELECT statement FROM seen')).toEqual([
    [expect.stringContaining('unnest(')],
  ]);
});

it.each([
  ['text', 'varchar(3)', 'four'],
  ['text', 'char(3)', 'four'],
  ['text', 'brief', 'four'],
  ['bigint', 'smallint', '32768'],
  ['numeric', 'numeric(3,1)', '100'],
  ['numeric', 'int', '1.5'],
])('among many rows of %s, the one that %s cannot hold is skipped', async (from, to, value) => {
  const pair = await pairWithout(quoted('1', value, '3'), from, to);
  expect(await pair.mend()).toEqual({
    skipped: [expect.stringContaining('cannot hold this value')],
    left: ['MISSING_IN_TARGET 1'],
  });
});

it.each(oneForEachType(keyCases))('one statement updates many rows by a key of %s', async (_, one) => {
  const pair = pairFor(one.from, one.to, one.table);
  // Each part is shared by every key, and the last key's rows are equal already.
  const rowsOf = (side) =>
    one.values.flatMap((key, n) =>
      MANY.map((part) => `${key[side]}, ${part}, ${side && n < one.values.length - 1 ? -1 : n * 100 + part}`),
    );
  await fill(pair, (side) => `k ${one.types[side]}, part int, v int, UNIQUE (k, part)`, [0, 1].map(rowsOf));
  await expectAllFixed(pair, (one.values.length - 1) * MANY.length, { key: ['k', 'part'] });
});

it.each([
  ['int', ['-2147483648', '2147483647']],
  ['int', ['-999999999', '999999999']],
  ['bigint', ['-9223372036854775808', '9223372036854775807']],
  ['bigint', ['-999999999999999999', '9007199254740993']],
])('many keys of %s are found beside %j', async (type, extremes) => {
  const pair = pairFor('mysql', 'postgresql', `${type}_${extremes[1]}`);
  const keys = [...extremes, ...MANY];
  const rows = [keys.map((key, n) => `${key}, ${n}`), keys.map((key) => `${key}, NULL`)];
  await fill(pair, () => `id ${type} PRIMARY KEY, v int`, rows);
  await expectAllFixed(pair, keys.length);
});
