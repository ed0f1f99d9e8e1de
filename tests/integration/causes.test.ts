import { afterAll, describe, expect, test } from 'vitest';
import { briefly, worded } from '../support/causes';
import { dropDatabases, series } from '../support/databases';
import { type Pair, pairOf } from '../support/engine';

afterAll(dropDatabases);

async function causesOf(pair: Pair, request = {}) {
  return worded((await pair.compare(request)).findings);
}
const briefOf = async (pair: Pair, request = {}) => briefly(await causesOf(pair, request));

/** The same rows in MySQL and in PostgreSQL. */
function twins(columns: string, rows: number, values: string) {
  const fill = (engine) => [
    `CREATE TABLE items (${columns})`,
    `INSERT INTO items ${series(engine, rows, values)}`,
  ];
  return pairOf(fill('mysql'), fill('postgresql'));
}

describe('missing rows are placed by the real key order', () => {
  const ways = [
    {},
    { fetchSize: 1, parallelism: 3, strategy: 'STREAM' },
    { fetchSize: 4, strategy: 'DIGEST' },
  ];

  test('across gaps in the ids, slices and hashed blocks', async () => {
    const pair = await twins('id INT PRIMARY KEY, v INT', 200, 'n * n, n');
    await pair.target.run('DELETE FROM items WHERE v BETWEEN 35 AND 84 OR v > 170 OR v IN (100, 102, 104)');
    for (const options of ways)
      expect(await briefOf(pair, { options })).toEqual([
        'KEY_RANGE_MISSING 50',
        'NEWEST_ROWS_MISSING 30',
        'UNEXPLAINED 3',
      ]);
  });

  test('for a text key, where neighbours by number are none', async () => {
    const pair = await twins('id VARCHAR(9) PRIMARY KEY, v INT', 200, "CONCAT('k', n), n");
    await pair.target.run('DELETE FROM items WHERE v BETWEEN 11 AND 16');
    expect(await briefOf(pair)).toEqual(['UNEXPLAINED 6']);
    await pair.target.run("DELETE FROM items WHERE id LIKE 'k1%' OR id LIKE 'k9%'");
    const [range, newest] = await causesOf(pair);
    expect(range.explanation).toContain(
      '111 rows are missing from the target in one unbroken key range: `id` `k1` to `k199`',
    );
    expect(newest).toMatchObject({ cause: 'NEWEST_ROWS_MISSING', count: 11 });
  });

  test('for a composite key, past NULL keys and rows that the filter excludes', async () => {
    const pair = await twins('a INT, b INT, v INT', 100, '(n - n % 10) / 10, n % 10, n');
    await pair.source.run('INSERT INTO items VALUES (4, NULL, 1), (NULL, 1, 1)');
    await pair.target.run('DELETE FROM items WHERE v BETWEEN 37 AND 44 OR v > 95');
    const filter = { clauses: [{ column: 'v', operation: 'NotEqual', value: 41 }] };
    const causes = await causesOf(pair, { key: ['a', 'b'], filter, options: { nullKeyMode: 'NULLS_LAST' } });
    expect(briefly(causes)).toEqual(['KEY_RANGE_MISSING 7', 'NEWEST_ROWS_MISSING 5', 'UNEXPLAINED 2']);
    expect(causes[0].explanation).toContain('`(a, b)` `(3, 7)` to `(4, 4)`');
  });

  test('a capped run asks the target where it ends', async () => {
    const pair = await twins('id INT PRIMARY KEY', 200, 'n');
    const options = { maxEmittedDifferences: 20 };
    await pair.target.run('DELETE FROM items WHERE id BETWEEN 101 AND 199');
    expect(await briefOf(pair, { options })).toEqual(['KEY_RANGE_MISSING 20']);
    await pair.target.run('DELETE FROM items WHERE id = 200');
    expect(await briefOf(pair, { options })).toEqual(['NEWEST_ROWS_MISSING 20']);
  });

  test('a purge of the source is a range, but rows added to the target are not', async () => {
    const pair = await twins('id INT PRIMARY KEY', 100, 'n');
    await pair.source.run('DELETE FROM items WHERE id <= 20 OR id > 95');
    expect(await causesOf(pair)).toMatchObject([
      { cause: 'KEY_RANGE_MISSING', count: 20, differenceType: 'MISSING_IN_SOURCE' },
      { cause: 'UNEXPLAINED', count: 5 },
    ]);
  });
});

test('rows whose keys were changed are paired, and are not called late', async () => {
  const pair = await twins(
    'part INT, code VARCHAR(20), PRIMARY KEY (part, code)',
    30,
    "n % 2, CONCAT('café-', n)",
  );
  await pair.target.run(
    "UPDATE items SET code = upper(code) WHERE code LIKE 'café-1_'",
    "UPDATE items SET code = replace(code, 'é', 'Ã©') WHERE code LIKE 'café-2_' AND part = 0",
    "UPDATE items SET code = code || ' ' WHERE code = 'café-3'",
    "UPDATE items SET code = upper(code), part = 7 WHERE code = 'café-5'",
  );
  const causes = await causesOf(pair);
  const twice = ['LETTER_CASE code 10', 'ENCODING code 5', 'WHITESPACE code 1', 'UNEXPLAINED 1'];
  expect(briefly(causes)).toEqual(twice.flatMap((cause) => [cause, cause]));
  expect(causes[0]).toMatchObject({
    explanation: '10 rows are missing from the target, because the key `code` differs only in letter case.',
    tolerate: null,
  });
});

test('under a random key, the newest rows are known by their dates', async () => {
  const pair = await twins(
    'id CHAR(32) PRIMARY KEY, born DATE',
    200,
    "MD5(CONCAT('', n)), CAST(CONCAT(1800 + n, '-01-01') AS DATE)",
  );
  await pair.target.run("DELETE FROM items WHERE born > '1990-06-01'");
  expect(await causesOf(pair)).toMatchObject([
    {
      cause: 'NEWEST_ROWS_MISSING',
      count: 10,
      explanation: expect.stringContaining('`born` from `1991-01-01` on'),
    },
  ]);
  await pair.target.run("INSERT INTO items VALUES (MD5('200'), '2000-01-01')");
  expect(await briefOf(pair)).toEqual(['UNEXPLAINED 9']);
});

test("a two-valued column is mapped only on the table's own word", async () => {
  const pair = await twins(
    'id INT PRIMARY KEY, flag CHAR(1)',
    60,
    "n, CASE n % 2 WHEN 0 THEN 'Y' ELSE 'N' END",
  );
  const flip = "UPDATE items SET flag = CASE flag WHEN 'Y' THEN 'N' ELSE 'Y' END WHERE id % 3";
  await pair.target.run(`${flip} = 0`);
  expect(await briefOf(pair)).toEqual(['UNEXPLAINED flag 20']);
  await pair.target.run(`${flip} <> 0`);
  expect(await briefOf(pair)).toEqual(['VALUE_MAPPED flag 60']);
  await pair.target.run(
    "UPDATE items SET flag = CASE WHEN id % 2 = 1 THEN 'N' WHEN id <= 20 THEN '1' ELSE 'Y' END",
  );
  expect(await briefOf(pair)).toEqual(['VALUE_MAPPED flag 10']);
});

test('a long value is judged whole, although only a part of it is kept', async () => {
  const body = "CONCAT('é', REPEAT('word ', 20000), 'end')";
  const pair = await pairOf(
    [
      'CREATE TABLE items (id INT PRIMARY KEY, body MEDIUMTEXT)',
      `INSERT INTO items ${series('mysql', 4, `n, ${body}`)}`,
    ],
    [
      'CREATE TABLE items (id INT PRIMARY KEY, body text)',
      `INSERT INTO items VALUES (1, left(${body}, 65535)), (2, left(${body}, 65535)), (3, upper(${body})), (4, upper(${body}) || '!')`,
    ],
  );
  const causes = await causesOf(pair, { options: { skipLobColumns: false } });
  expect(briefly(causes)).toEqual(['TRUNCATED body 2', 'LETTER_CASE body 1', 'UNEXPLAINED body 1']);
});

test('backslashes that a load dropped are named on the side that lost them', async () => {
  const table = 'CREATE TABLE items (id INT PRIMARY KEY, name VARCHAR(80))';
  const script = String.raw`INSERT INTO items VALUES (1, 'Suite \ Air \ Gigue'), (2, 'Pini \ Via Appia'), (3, 'Plain')`;
  expect(await causesOf(await pairOf([table, script], [table, script]))).toMatchObject([
    {
      cause: 'ESCAPES_LOST',
      explanation: '`name` lacks backslashes on the source that the target has in 2 rows.',
    },
  ]);
});

test("a shift is seen through the connection's zone and a narrower precision", async () => {
  const pair = await pairOf(
    [
      'CREATE TABLE items (id INT PRIMARY KEY, seen timestamptz)',
      `INSERT INTO items ${series('postgresql', 9, "n, TIMESTAMPTZ '2026-01-10 10:00:00+00' + n * INTERVAL '1.1 seconds'")}`,
    ],
    [
      'CREATE TABLE items (id INT PRIMARY KEY, seen DATETIME)',
      `INSERT INTO items ${series('mysql', 9, "n, TIMESTAMP'2026-01-10 10:00:00' + INTERVAL n * 1100000 MICROSECOND")}`,
    ],
    ['postgresql', 'mysql'],
  );
  expect(await causesOf(pair, { zones: { target: 'Asia/Tokyo' } })).toMatchObject([
    { explanation: '`seen` is exactly 9 hours earlier on the target in 9 rows.' },
  ]);
});
