import { afterAll, expect, test } from 'vitest';
import { CheckedDataset } from '../../lib/engine/apps/checked-dataset';
import { defineApp, readApp } from '../support/apps';
import { createDatabase, dropDatabases, engines, series } from '../support/databases';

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
