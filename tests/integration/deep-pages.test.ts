import { afterAll, expect, test } from 'vitest';
import { CheckedDataset } from '../../lib/engine/apps/checked-dataset';
import { defineApp, readApp } from '../support/apps';
import { createDatabase, dropDatabases, engines, series, type TestDatabase } from '../support/databases';

afterAll(dropDatabases);

const ROWS = 21_000;
const KEYS = {
  gapless: ['bigint', 'n + 9007199254740000'],
  gappy: ['int', 'n * 3 - 40000 + n % 2'],
  fractional: ['decimal(10,2)', 'n * 0.25'],
};

test.each(engines)('a deep page on %s holds the rows at its offset', async (engine) => {
  const database = await createDatabase(engine);
  for (const [table, [type, key]] of Object.entries(KEYS)) {
    await database.run(
      `CREATE TABLE ${table} (id ${type} PRIMARY KEY, n int)`,
      `INSERT INTO ${table} ${series(engine, ROWS, `${key}, n`)}`,
      `ANALYZE ${engine === 'mysql' ? 'TABLE' : ''} ${table}`,
    );
    const app = defineApp({ [table]: {} });
    await readApp(database, app, async (reader) => {
      const open = await CheckedDataset.open(reader, app.datasets[0]);
      for (const offset of [4999, 5000, 8000, 15_000, ROWS - 1, ROWS, ROWS + 9]) {
        const { rows } = await open.page({ limit: 2, offset }, 9999);
        const expected = [offset + 1, offset + 2].filter((n) => n <= ROWS).map(String);
        expect(
          rows.map(({ cells }) => cells[1]),
          `${table} at ${offset}`,
        ).toEqual(expected);
      }
    });
  }
});

async function everyPage(database: TestDatabase, dataset: object, size: number, rows: number) {
  const app = defineApp({ items: { ...dataset } });
  return readApp(database, app, async (reader) => {
    const open = await CheckedDataset.open(reader, app.datasets[0]);
    const seen: number[] = [];
    for (let offset = 0; offset < rows; offset += size) {
      const page = await open.page({ limit: size, offset }, 1 << 20);
      seen.push(...page.rows.map(({ cells }) => Number(cells[1])));
    }
    return seen.sort((a, b) => a - b);
  });
}
const upTo = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

test.each(engines)('pages on %s show each row once under a key that repeats', async (engine) => {
  const database = await createDatabase(engine, [
    'CREATE TABLE items (id int, n int)',
    `INSERT INTO items ${series(engine, 300, 'n % 3, n')}`,
    'CREATE VIEW shown AS SELECT * FROM items',
  ]);
  for (const table of engine === 'mysql' ? ['items'] : ['items', 'shown'])
    expect(await everyPage(database, { table, key: ['id'] }, 20, 300)).toEqual(upTo(300));
});

test('pages show each row once where a child table repeats the primary key', async () => {
  const database = await createDatabase('postgresql', [
    'CREATE TABLE items (id int PRIMARY KEY, n int)',
    'CREATE TABLE child () INHERITS (items)',
    `INSERT INTO items ${series('postgresql', 4000, 'n, n')}`,
    'INSERT INTO child SELECT id, n + 4000 FROM items',
  ]);
  expect(await everyPage(database, {}, 1001, 8000)).toEqual(upTo(8000));
});
