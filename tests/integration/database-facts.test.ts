import { afterAll, describe, expect, it } from 'vitest';
import { createDatabase, dropDatabases, engines, series } from '../support/databases';
import { MENDED, Pair, pairOf } from '../support/engine';

afterAll(dropDatabases);

const DIRECTIONS = [
  ['mysql', 'postgresql'],
  ['postgresql', 'mysql'],
];
const strict = { options: { comparisonProfile: 'STRICT', skipByteArrayColumns: false, parallelism: 1 } };
const table = (columns, rows) => [`CREATE TABLE items (${columns})`, `INSERT INTO items ${rows}`];

/** What both strategies report, which must be the same. */
async function found(pair, options = {}) {
  const streamed = await pair.compare({ options: { ...options, strategy: 'STREAM' } });
  const hashed = await pair.compare({ options: { ...options, strategy: 'DIGEST' } });
  expect([hashed.strategyUsed, hashed.brief]).toEqual(['DIGEST', streamed.brief]);
  expect(streamed.transientDiscardedCount + hashed.transientDiscardedCount).toBe(0);
  return streamed.brief;
}

describe('server defaults', () => {
  it('of PostgreSQL change neither what is read nor what is written', async () => {
    const columns =
      'id int PRIMARY KEY, d date, at timestamptz, f real, i interval, b bytea, t text, a text[], r tstzrange, ds date[]';
    const row = (id, f) =>
      `(${id}, '2024-03-04', '2024-03-04 05:06Z', ${f}, '-1 day +02:00', '\\x5c00', 'é\\n''', '{NULL}', '[2024-03-04 05:06Z,)', '{2024-03-04}')`;
    const pair = await pairOf(
      table(columns, `VALUES ${row(1, 1234564)}, ${row(2, 1234564)}, ${row(3, 0)}`),
      table(columns, `VALUES ${row(1, 1234564)}, ${row(2, 1234561)}`),
      ['postgresql', 'postgresql'],
      strict,
    );
    const settings = [
      "DateStyle = 'SQL, DMY'",
      'extra_float_digits = 0',
      'IntervalStyle = sql_standard',
      "TimeZone = 'Asia/Kathmandu'",
      'bytea_output = escape',
      'standard_conforming_strings = off',
      'client_encoding = LATIN1',
      'array_nulls = off',
      'xmloption = document',
    ];
    await pair.target.run(...settings.map((setting) => `ALTER DATABASE ${pair.target.name} SET ${setting}`));
    expect(await found(pair)).toEqual(['ROW_MISMATCH 2 f', 'MISSING_IN_TARGET 3']);
    expect(await pair.mend()).toEqual(MENDED);
    const all = 'SELECT * FROM items ORDER BY id';
    expect(await pair.target.rows(all)).toEqual(await pair.source.rows(all));
  });

  it('such as an encoding other than UTF-8 leave keys in order and hashes alike', async () => {
    const rows = "VALUES ('z', 'é'), ('€', '€'), ('é', 'a'), ('ÿ', 'ÿ')";
    const columns = 'k varchar(9) PRIMARY KEY, v text';
    const pair = new Pair(
      await createDatabase('mysql', table(columns, `${rows}, ('🌳', 'a'), ('Š', 'a')`)),
      await createDatabase('postgresql', table(columns, rows), { settings: "ENCODING 'WIN1252' LOCALE 'C'" }),
    );
    await pair.target.run("UPDATE items SET v = 'b' WHERE k = 'é'");
    const run = await pair.compare();
    expect(await found(pair)).toEqual(['ROW_MISMATCH é v', 'MISSING_IN_TARGET Š', 'MISSING_IN_TARGET 🌳']);
    expect(run.notice('REVERIFY_INCOMPLETE')).toBeUndefined();
    expect(await pair.mend()).toEqual({ skipped: [expect.any(String)], left: ['MISSING_IN_TARGET 🌳'] });
  });
});

describe.each(DIRECTIONS)('from %s to %s', (...direction) => {
  const pairWith = (columns, source, target) =>
    pairOf(
      table(columns[direction[0]] ?? columns, source[direction[0]] ?? source),
      table(columns[direction[1]] ?? columns, target[direction[1]] ?? target),
      direction,
      strict,
    );

  it.each([
    ['varchar(1300)', 1200],
    ['text', 20_000],
  ])('%s keys that differ only after %i characters stay in order', async (type, length) => {
    const rows = (ends) =>
      `VALUES ${[...ends].map((end) => `(concat(repeat('k', ${length}), '${end}'), 1)`)}`;
    const pair = await pairWith(`k ${type} NOT NULL, v int`, rows('dbeac'), rows('caebf'));
    const run = await pair.compare({ key: ['k'] });
    expect(run.brief.map((line) => line.replace(/k+/, ''))).toEqual([
      'MISSING_IN_TARGET d',
      'MISSING_IN_SOURCE f',
    ]);
    expect(await pair.mend({ key: ['k'] })).toEqual(MENDED);
  });

  it('a delete by decimal key spares the neighbour that a double cannot tell from it', async () => {
    const kept = 'VALUES (9007199254740992), (1), (2)';
    const pair = await pairWith('k decimal(20) PRIMARY KEY', kept, `${kept}, (9007199254740993), (5)`);
    expect(await pair.mend()).toEqual(MENDED);
    expect(await pair.target.value('SELECT MAX(k) FROM items')).toBe('9007199254740992');
  });

  it('keys that differ in case or accent are different keys', async () => {
    const pair = await pairWith(
      'k varchar(9) PRIMARY KEY, v int',
      "VALUES ('oak', 1), ('élm', 1)",
      "VALUES ('OAK', 1), ('elm', 1)",
    );
    expect(await found(pair)).toEqual([
      'MISSING_IN_SOURCE OAK',
      'MISSING_IN_SOURCE elm',
      'MISSING_IN_TARGET oak',
      'MISSING_IN_TARGET élm',
    ]);
    expect(await pair.mend()).toEqual(MENDED);
  });

  it('a write touches no row whose key a collation merely calls equal', async () => {
    const kept = "('OAK', 1), ('Ash', 1), ('oak ', 1)";
    const pair = await pairWith(
      { mysql: 'k varchar(9) COLLATE utf8mb4_general_ci, v int, KEY (k)', postgresql: 'k text, v int' },
      `VALUES ${kept}, ('oak', 2)`,
      `VALUES ${kept}, ('oak', 1), ('ash', 1)`,
    );
    expect(await pair.reconcile(await pair.compare({ key: ['k'] }))).toMatchObject({
      updated: 1,
      deleted: 1,
      skipped: [],
    });
    expect((await pair.target.rows('SELECT * FROM items')).map(String).sort()).toEqual([
      'Ash,1',
      'OAK,1',
      'oak ,1',
      'oak,2',
    ]);
  });

  it('composite keys are paged in small ranges with none lost at a boundary', async () => {
    const rows = (where) =>
      Object.fromEntries(
        direction.map((engine) => [engine, `${series(engine, 300, 'n % 7 - 3, n')} WHERE ${where}`]),
      );
    const pair = await pairWith('a int, b int, PRIMARY KEY (a, b)', rows('n > 0'), rows('n % 50 > 0'));
    expect((await found(pair, { fetchSize: 2 })).length).toBe(6);
    expect(await pair.compare({ options: { fetchSize: 2 } })).toMatchObject({
      sourceRowsScanned: 300,
      targetRowsScanned: 294,
    });
  });

  it('a repair of more than 65,535 values lands in one call', async () => {
    const names = Array.from({ length: 70 }, (_, index) => `c${index}`);
    const columns = `id int PRIMARY KEY, ${names.map((name) => `${name} int`)}`;
    const pair = await pairOf(
      table(columns, series(direction[0], 1000, `n, ${names.map(() => 'n')}`)),
      [`CREATE TABLE items (${columns})`],
      direction,
    );
    expect(await pair.mend()).toEqual(MENDED);
  });

  it('hashes are fooled by no pair of look-alike rows', async () => {
    const lookAlikes = [
      ["'N', NULL", "NULL, 'N'"],
      ["'1:a', ''", "'', '1:a'"],
      ["'ab', 'c'", "'a', 'bc'"],
      ["'🌳', ''", "'?', ''"],
      ["'a ', ''", "'a', ''"],
      ["'x', 'x'", "'y', 'y'"],
      ["'y', 'y'", "'x', 'x'"],
    ];
    const rows = (side) => `VALUES ${lookAlikes.map((row, id) => `(${id}, ${row[side]})`)}`;
    const pair = await pairWith('id int PRIMARY KEY, a text, b text', rows(0), rows(1));
    // The last condition leaves two rows that have swapped their values.
    for (const ids of ['0', '1', '2', '3', '4', '5, 6']) {
      const where = `id IN (${ids})`;
      const queryOptions = { whereConditionSource: where, whereConditionTarget: where };
      const run = await pair.compare({ queryOptions, options: { strategy: 'DIGEST' } });
      expect([run.strategyUsed, run.differences.length]).toEqual(['DIGEST', ids.split(',').length]);
    }
  });

  it('a narrower target may round or cut, and nothing else', async () => {
    const columns = (n, digits, side) =>
      `id int PRIMARY KEY, n ${n}, at ${direction[side] === 'mysql' ? 'datetime' : 'timestamp'}(${digits})`;
    const source = [1, 2, 3, 4].map((id) => `(${id}, -2.555, '1999-12-31 23:59:59.5')`);
    const pair = await pairOf(
      table(columns('decimal(9,3)', 6, 0), `VALUES ${source}`),
      table(
        columns('decimal(9,2)', 0, 1),
        "VALUES (1, -2.56, '2000-01-01'), (2, -2.55, '1999-12-31 23:59:59'), (3, 2.56, '2000-01-01'), (4, -2.56, '1999-12-31 23:59:58')",
      ),
      direction,
      strict,
    );
    expect(await found(pair, { fetchSize: 1 })).toEqual(['ROW_MISMATCH 3 n', 'ROW_MISMATCH 4 at']);
    expect(await pair.mend()).toEqual(MENDED);
  });
});

it('does not hash a MySQL row too long to concatenate as if it were absent', async () => {
  const columns = 'id int PRIMARY KEY, a longtext, b longtext';
  const rows = (end) =>
    `VALUES (1, REPEAT('x', @@max_allowed_packet / 2), CONCAT(REPEAT('x', @@max_allowed_packet / 2), '${end}'))`;
  const pair = await pairOf(table(columns, rows('a')), table(columns, rows('b')), ['mysql', 'mysql']);
  const run = await pair.compare({ options: { strategy: 'DIGEST', reverifyDifferences: false } });
  expect(run.brief).toEqual(['ROW_MISMATCH 1 b']);
});

it('skips text with a NUL, which PostgreSQL cannot hold, and lands the other rows', async () => {
  const columns = 'k varchar(9) PRIMARY KEY, v text';
  const pair = await pairOf(
    table(columns, "VALUES ('a', 'x\\0y'), ('b\\0c', ''), ('d', '')"),
    table(columns, "VALUES ('a', 'xy')"),
  );
  expect(await pair.mend()).toEqual({
    skipped: [expect.stringContaining('NUL'), expect.stringContaining('NUL')],
    left: ['ROW_MISMATCH a v', 'MISSING_IN_TARGET b\0c'],
  });
});

it('finds the rows of a latin1 key among keys that latin1 cannot hold', async () => {
  const pair = await pairOf(
    table('k text PRIMARY KEY, v int', "VALUES ('?', 1), ('é', 2), ('🌳', 3)"),
    table('k varchar(9) CHARACTER SET latin1 PRIMARY KEY, v int', "VALUES ('?', 1), ('é', 0)"),
    ['postgresql', 'mysql'],
  );
  expect(await pair.mend()).toEqual({ skipped: [expect.any(String)], left: ['MISSING_IN_TARGET 🌳'] });
  expect(await pair.target.rows('SELECT * FROM items ORDER BY v')).toEqual([
    ['?', '1'],
    ['é', '2'],
  ]);
});

it('gives no verdict on SQLite text that is not valid UTF-8, since it would all read alike', async () => {
  const rows = (hex) =>
    table('id int PRIMARY KEY, v text', `VALUES (1, CAST(X'${hex}' AS text)), (2, '\ufffd')`);
  const pair = await pairOf(rows('e9'), rows('e8'), ['sqlite', 'sqlite']);
  await expect(pair.compare()).rejects.toThrow('"v" holds text that is not valid UTF-8');
  for (const database of [pair.source, pair.target]) await database.run('DELETE FROM items WHERE id = 1');
  expect(await pair.compare()).toMatchObject({ status: 'COMPLETED', sourceRowsScanned: 1 });
});

it.each(engines)('copies any double into %s exactly', async (engine) => {
  const pair = await pairOf(
    table(
      'id int PRIMARY KEY, v float8',
      series('postgresql', 3000, 'n, sin(n) * 10::float8 ^ (n % 600 - 300)'),
    ),
    ['CREATE TABLE items (id int PRIMARY KEY, v double precision)'],
    ['postgresql', engine],
    strict,
  );
  expect(await pair.mend()).toEqual(MENDED);
});

it('does not take a zero date for NULL, as MySQL does in a column that is not nullable', async () => {
  const pair = await pairOf(
    ["SET sql_mode = ''", ...table('id int PRIMARY KEY, d date NOT NULL', "VALUES (1, '0000-00-00')")],
    table('id int PRIMARY KEY, d date', 'VALUES (1, NULL)'),
  );
  expect(await found(pair)).toEqual(['ROW_MISMATCH 1 d']);
});

it('writes nothing to a MySQL table that cannot roll back', async () => {
  const pair = await pairOf(
    table('k int PRIMARY KEY', 'VALUES (1)'),
    ['CREATE TABLE items (k int PRIMARY KEY) ENGINE = MyISAM'],
    ['postgresql', 'mysql'],
  );
  await expect(pair.mend()).rejects.toThrow('MyISAM');
  expect(await pair.target.rows('SELECT * FROM items')).toEqual([]);
});
