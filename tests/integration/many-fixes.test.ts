/** PostgreSQL gets other SQL for many fixes than for a few. */
import { afterAll, beforeAll, expect, it } from 'vitest';
import { dropDatabases } from '../support/databases';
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
