import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { dropDatabases } from '../support/databases';
import { createPairs, fill, oneWay } from './type-cases/case';
import { keyCases } from './type-cases/keys';
import { mariadbKeys } from './type-cases/mariadb';
import { UUIDS } from './type-cases/values';

let pairFor;
beforeAll(async () => void (pairFor = await createPairs()));
afterAll(dropDatabases);

const FATES = ['MISSING_IN_SOURCE', 'ROW_MISMATCH', 'MISSING_IN_TARGET', 'equal'];

/** Each row is `[its key on each side, its fate]`. Column `n` numbers the rows, to tell which were reported. */
async function expectFoundAndRepaired(pair, columns, planted, request = {}) {
  const rows = [0, 1].map((side) =>
    planted.flatMap(([key, fate], n) =>
      fate === FATES[side * 2]
        ? []
        : [`${key[side]}, ${n}, ${side === 1 && fate === 'ROW_MISMATCH' ? 1 : 0}`],
    ),
  );
  await fill(pair, columns, rows);
  const expected = planted.flatMap(([, fate], n) => (fate === 'equal' ? [] : [`${fate} ${n}`])).sort();
  let run;
  for (const options of [{ strategy: 'DIGEST', fetchSize: 1 }, { strategy: 'STREAM' }]) {
    run = await pair.compare({ ...request, options });
    const found = run.differences.map(({ type, rows }) => `${type} ${(rows.source ?? rows.target)[0].value}`);
    expect([run.errorMessage, found.sort(), run.transientDiscardedCount]).toEqual([null, expected, 0]);
  }
  expect((await pair.reconcile(run)).skipped).toEqual([]);
  const held = (database) => database.rows(`SELECT n, v FROM ${pair.defaults.table} ORDER BY n`);
  expect(await held(pair.target)).toEqual(await held(pair.source));
  expect((await pair.compare(request)).brief).toEqual([]);
}

const named = [...keyCases, ...mariadbKeys].map((one) => [one.name, one]);

describe('missing, extra and changed rows are reported and repaired', () => {
  it.each(named)('by a key of %s', async (_, { from, to, table, types, values }) => {
    await expectFoundAndRepaired(
      pairFor(from, to, table),
      (side) => `k ${types[side]} PRIMARY KEY, n int, v int`,
      values.map((key, index) => [key, FATES[index % 3]]),
    );
  });

  it.each(named)('by a composite key that starts with %s', async (_, { from, to, table, types, values }) => {
    await expectFoundAndRepaired(
      pairFor(from, to, `${table}_composite`),
      (side) => `k ${types[side]}, part int, n int, v int, UNIQUE (k, part)`,
      values.flatMap((key) => FATES.map((fate, part) => [key.map((sql) => `${sql}, ${part}`), fate])),
      { key: ['k', 'part'] },
    );
  });

  it.each([
    ['mysql', 'postgresql', 0],
    ['postgresql', 'mysql', 1],
  ])('by a wall clock that meets an instant, from %s to %s', async (from, to, wall) => {
    const keys = [
      ['2024-01-01 00:30', '2023-12-31 23:30Z'],
      ['2024-03-31 01:59', '2024-03-31 00:59Z'],
      ['2024-03-31 03:00', '2024-03-31 01:00Z'],
      ['2024-10-27 02:30', '2024-10-27 01:30Z'],
    ].map((key) => (wall ? key.toReversed() : key));
    await expectFoundAndRepaired(
      pairFor(from, to, `zoned_${from}`),
      (side) =>
        `k ${side === wall ? 'datetime' : 'timestamptz'}, part int, n int, v int, PRIMARY KEY (k, part)`,
      keys.flatMap((key) => FATES.map((fate, part) => [key.map((text) => `'${text}', ${part}`), fate])),
      { zones: { [wall ? 'target' : 'source']: 'Europe/Berlin' } },
    );
  });
});

it.each([
  ['mysql', "set('b','a')", 'CAST(k AS CHAR)', "'a,b'"],
  ['postgresql', 'int[]', 'k::text', "'{1,2}'"],
  ['postgresql', 'jsonb', 'k::text', "'[1]'"],
])('refuses a key of %s %s until ordering expressions make it text', async (engine, type, sql, value) => {
  const pair = pairFor(engine, engine, `parts_${type.slice(0, 3)}`);
  await fill(pair, () => `k ${type} PRIMARY KEY, v int`, [[`${value}, 1`], [`${value}, 2`]]);
  await expect(pair.compare()).rejects.toMatchObject({ code: 'SchemaIncompatible' });
  const request = { queryOptions: { orderBySource: sql, orderByTarget: sql } };
  expect((await pair.compare(request)).differences).toMatchObject([{ type: 'ROW_MISMATCH' }]);
});

/** `[source type, target type, keys that both hold, keys that only the source can hold]` */
const wider = [
  ...oneWay('postgresql', 'mysql', [
    ['bigint', 'tinyint unsigned', [['0, 7, 255', '-300, -1, 256, 1000']]],
    ['numeric', 'int', [['-2, -1, 1, 2', "-1.5, 0.5, 1.4, 1.5, 1e80, 1e400, 'NaN'"]]],
    [
      'numeric',
      'decimal(3,1)',
      [['-99.9, 1.1, 1.2, 99.9', '-100, 1.14, 1.15, 1.10000000000000000000000000000000001, 100']],
    ],
    ['text COLLATE "C"', 'varchar(2) COLLATE utf8mb4_0900_bin', [["'a', 'ab', 'ac'", "'ab ', 'abc', 'aca'"]]],
    ['bytea', 'binary(2)', [["'ab', 'ac', 'ba'", "'a', 'abc', 'b', 'baa'"]]],
    [
      'timestamp',
      'datetime',
      [
        [
          "'2024-01-01', '2024-01-01 00:00:01'",
          "'0100-01-01 BC', '2024-01-01 00:00:00.4', '2024-01-01 00:00:00.5', '12024-01-01', 'infinity'",
        ],
      ],
    ],
    ['timestamp', 'date', [["'2024-01-01', '2024-01-02'", "'2024-01-01 12:00', '2024-01-02 12:00'"]]],
    [
      'timestamptz',
      'timestamp',
      [["'1970-01-01 00:00:01', '2038-01-01'", "'1900-01-01', '1970-01-01', '2040-01-01', '9999-01-01'"]],
    ],
    ['time', 'time', [["'10:00:00', '10:00:01'", "'10:00:00.4', '10:00:00.5', '10:00:01.5'"]]],
    ['int', 'year', [['1999, 2000, 2024', '24, 99, 1800, 3000']]],
  ]),
  ...oneWay('mysql', 'postgresql', [
    ['bigint unsigned', 'smallint', [['1, 32767', '32768, 18446744073709551615']]],
    ['varchar(5) COLLATE utf8mb4_0900_bin', 'char(2) COLLATE "C"', [["'a', 'ab'", "'a ', 'abc'"]]],
    ['varchar(9)', 'size', [["'small', 'large'", "'tiny', ''"]]],
    ['varchar(36)', 'uuid', [[`'${UUIDS[1]}', '${UUIDS[2]}'`, "'', 'none'"]]],
    [
      'varchar(20)',
      'cidr',
      [["'10.0.0.0/8', '9.0.0.0/8'", "'10.0.0.1/8', '999.0.0.0', '1.0.0.0/33', '08:00:2b:01:02:03'"]],
    ],
    ['date', 'date', [["'2024-02-29', '2024-03-01'", "'0000-00-00', '2024-02-30', '2024-03-00'"]]],
    ['time', 'time', [["'00:00:00', '01:00:00'", "'-01:00:00', '25:00:00'"]]],
  ]),
];

it.each(wider.map((one) => [one.name, one]))(
  'takes no key that the target cannot hold for its neighbour, from %s',
  async (_, { from, to, table, types, values }) => {
    const [shared, unfit] = values[0].map((keys) => keys.split(', '));
    const pair = pairFor(from, to, table);
    const rows = (keys, v) => keys.map((key) => `${key}, ${v}`);
    await fill(pair, (side) => `k ${types[side]} PRIMARY KEY, v int`, [
      [...rows(shared, 0), ...rows(unfit, 1)],
      rows(shared, 0),
    ]);
    const run = await pair.compare({ options: { strategy: 'DIGEST', fetchSize: 1 } });
    expect(run.differences.map(({ type }) => type)).toEqual(unfit.map(() => 'MISSING_IN_TARGET'));
    expect(run).toMatchObject({ targetRowsScanned: shared.length, transientDiscardedCount: 0 });
    expect(run.notice('REVERIFY_INCOMPLETE')).toBeUndefined();
    expect((await pair.reconcile(run)).skipped).toHaveLength(unfit.length);
    expect(await pair.target.rows(`SELECT v FROM ${table}`)).toEqual(shared.map(() => ['0']));
  },
);
