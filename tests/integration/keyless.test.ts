import { afterEach, expect, test } from 'vitest';
import { dropDatabases, series } from '../support/databases';
import { Pair, pairOf } from '../support/engine';

afterEach(dropDatabases);

const table = (columns, rows) => [`CREATE TABLE items (${columns})`, `INSERT INTO items ${rows}`];
const COLUMNS = 'name VARCHAR(9), qty INT';

/** The rows without a partner, each after the side that has it. */
async function unmatched(pair, options = {}, request = {}) {
  const { differences } = await pair.compare({ options: { keyless: true, ...options }, ...request });
  const show = (row) => row.map(({ value }) => value?.slice(0, 30) ?? 'NULL').join(' ');
  return differences
    .map(({ rows }) => (rows.source ? `source ${show(rows.source)}` : `target ${show(rows.target)}`))
    .sort();
}

test('with keyless off, a table with no key is refused, with the option and a unique index suggested', async () => {
  const pair = await pairOf(
    table('name VARCHAR(9) NOT NULL, qty INT, UNIQUE KEY one_name (name)', "VALUES ('a', 1)"),
    table(COLUMNS, "VALUES ('a', 1)"),
  );
  await expect(pair.compare({ options: { keyless: false } })).rejects.toMatchObject({
    code: 'KEY_MISSING',
    message: expect.stringMatching(/"one_name" \(name\).*keyless/),
  });
});

test('the same rows in another order match, NULLs and repeats included', async () => {
  const pair = await pairOf(
    table(COLUMNS, "VALUES ('a', 1), (NULL, NULL), ('a', 1), ('b', 2)"),
    table(COLUMNS, "VALUES ('b', 2), ('a', 1), ('a', 1), (NULL, NULL)"),
  );
  const run = await pair.compare();
  expect(run).toMatchObject({ status: 'COMPLETED', sourceRowsScanned: 4, targetRowsScanned: 4 });
  expect(run.notice('KEYLESS_COMPARISON')).toContain('multiset');
});

test('rows that are the very same on both sides are not counted as tolerated', async () => {
  const pair = await pairOf(
    table(COLUMNS, "VALUES ('a ', 1), ('a', 1), ('b ', 2)"),
    table(COLUMNS, "VALUES ('a', 1), ('a ', 1), ('b', 2)"),
  );
  expect(await pair.compare()).toMatchObject({ status: 'COMPLETED', scope: { toleratedValues: 1 } });
});

test.each([
  ['mysql', 'UNIQUE INDEX one ON items (name)', ['name']],
  ['postgresql', 'UNIQUE INDEX one ON items (qty, name)', ['qty', 'name']],
  ['sqlite', 'UNIQUE INDEX one ON items (name)', ['name']],
  ['mariadb', 'UNIQUE INDEX one ON items (name(2))', []],
  ['mysql', 'UNIQUE INDEX one ON items (name(2))', []],
  ['mysql', 'UNIQUE INDEX one ON items ((lower(name)))', []],
  ['mysql', 'UNIQUE INDEX one ON items (note)', []],
  ['postgresql', 'UNIQUE INDEX one ON items (name) WHERE qty > 0', []],
  ['postgresql', 'UNIQUE INDEX one ON items (qty, lower(name))', []],
  ['postgresql', 'INDEX one ON items (name)', []],
  ['sqlite', 'UNIQUE INDEX one ON items (name) WHERE qty > 0', []],
  ['sqlite', 'UNIQUE INDEX one ON items (lower(name))', []],
])('on %s, %s makes the key %j, on either side', async (engine, index, key) => {
  const plain = table('name VARCHAR(9) NOT NULL, qty INT NOT NULL, note INT', "VALUES ('a', 1, 1)");
  const { source, target } = await pairOf([...plain, `CREATE ${index}`], plain, [engine, 'sqlite']);
  for (const pair of [new Pair(source, target), new Pair(target, source)]) {
    const { layout, notices } = await pair.compare();
    expect(layout.key.map(({ name }) => name)).toEqual(key);
    expect(notices.map(({ code }) => code)).toContain(
      key.length > 0 ? 'UNIQUE_INDEX_KEY' : 'KEYLESS_COMPARISON',
    );
    expect((await pair.compare({ options: { keyless: true } })).layout.key).toEqual([]);
  }
});

test('a unique index whose build failed is no key', async () => {
  const rows = table('name VARCHAR(9) NOT NULL', "VALUES ('a'), ('a')");
  const pair = await pairOf(rows, rows);
  await expect(pair.target.run('CREATE UNIQUE INDEX CONCURRENTLY one ON items (name)')).rejects.toThrow(
    /unique/,
  );
  expect(await pair.compare()).toMatchObject({ status: 'COMPLETED', layout: { key: [] } });
});

test('each repeat of a row needs a partner of its own', async () => {
  const pair = await pairOf(
    table(COLUMNS, "VALUES ('a', 1), ('a', 1), ('a', 1), ('b', 2)"),
    table(COLUMNS, "VALUES ('a', 1), ('b', 2), ('b', 2), ('b', 2)"),
  );
  expect(await unmatched(pair)).toEqual(['source a 1', 'source a 1', 'target b 2', 'target b 2']);
});

test('values that moved between rows or columns are differences', async () => {
  const pair = await pairOf(
    table(COLUMNS, "VALUES ('a', 1), ('b', 2), ('c1', 1), ('', 0)"),
    table(COLUMNS, "VALUES ('a', 2), ('b', 1), ('c', 11), (NULL, 0)"),
  );
  expect(await unmatched(pair)).toHaveLength(8);
});

test('the profile and the tolerances apply', async () => {
  const pair = await pairOf(
    table(
      'name VARCHAR(9), price DECIMAL(9,4), ratio DOUBLE, at DATETIME(6)',
      "VALUES ('a ', 1.995, 0.1, '2025-01-01 23:59:59.9999'), ('a', 1.996, 0.05, '2025-01-01 10:00'), ('B', 3, 1, NULL)",
    ),
    table(
      'name TEXT, price NUMERIC(9,2), ratio REAL, at TIMESTAMP(3)',
      "VALUES ('a', 2, 0.1, '2025-01-02'), ('a', 2, 0.05, '2025-01-01 10:00'), ('b', 3, 1.001, NULL)",
    ),
  );
  expect(await unmatched(pair)).toEqual(['source B 3.0000 1 NULL', 'target b 3.00 1.001 NULL']);
  expect(await unmatched(pair, { stringMode: 'IGNORE_CASE', floatRelativeTolerance: 0.01 })).toEqual([]);
  expect(await unmatched(pair, { comparisonProfile: 'STRICT' })).toHaveLength(4);
});

test('the entity filter and field functions are replayed', async () => {
  const pair = await pairOf(
    table(COLUMNS, "VALUES ('a', 1), ('b', 2), ('c', 3)"),
    table(COLUMNS, "VALUES ('A', 1), ('B', 2), ('C', 3)"),
  );
  const entity = {
    filter: { clauses: [{ column: 'qty', operation: 'Less', value: 3 }] },
    fieldFunctions: { name: { type: 'Upper' } },
  };
  expect(await unmatched(pair, {}, entity)).toEqual(['target C 3']);
});

test('a table too big to sort in memory gives exactly its planted differences', async () => {
  // About 40 MB a side.
  const fill = (engine) => table('n INT, filler TEXT', series(engine, 20_000, "n % 9000, REPEAT('x', 2000)"));
  const pair = await pairOf(
    [...fill('mysql'), "INSERT INTO items VALUES (7, 'only here')"],
    [...fill('postgresql'), 'DELETE FROM items WHERE n = 8999'],
  );
  expect(await unmatched(pair)).toEqual([
    'source 7 only here',
    ...Array(2).fill(`source 8999 ${'x'.repeat(30)}`),
  ]);
});

test('reconcile only skips', async () => {
  const pair = await pairOf(table(COLUMNS, "VALUES ('a', 1)"), table(COLUMNS, "VALUES ('a', 2)"));
  expect((await pair.mend({ options: { keyless: true } })).skipped).toEqual(
    Array(2).fill(expect.stringContaining('without a key')),
  );
  expect(await pair.target.rows('SELECT * FROM items')).toEqual([['a', '2']]);
});

test('one odd row among thousands of equal ones is the only difference', async () => {
  const fill = (engine) => table('ratio DOUBLE PRECISION', series(engine, 3000, '2'));
  const pair = await pairOf([...fill('mysql'), 'INSERT INTO items VALUES (1)'], fill('postgresql'));
  expect(await unmatched(pair)).toEqual(['source 1']);
});
