import { afterAll, beforeAll, expect, test } from 'vitest';
import { scriptOf } from '../support/columns';
import { createDatabase, series } from '../support/databases';
import { Pair } from '../support/engine';
import { clearUp, privateServer } from '../support/faults';

const line = (last: number) =>
  `ST_GeomFromText('LINESTRING(${Array.from({ length: 4000 }, (_, n) => `${n}.123456789 ${n}.5`).join()},0 ${last})', 3857)`;
let pair: Pair;

beforeAll(async () => {
  const { url: server } = await privateServer('mysql');
  const [source, target] = await Promise.all(
    [1, 2].map((n) =>
      createDatabase(
        'mysql',
        [
          'CREATE TABLE texts (id INT PRIMARY KEY, v LONGTEXT)',
          `INSERT INTO texts VALUES (1, CONCAT(REPEAT('a', 99999), ${n})), (2, REPEAT('b', 99999))`,
          'CREATE TABLE shapes (id INT PRIMARY KEY, n INT, v GEOMETRY)',
          `INSERT INTO shapes VALUES (1, ${n}, ${line(n)}), (2, ${n}, NULL)`,
          'CREATE TABLE items (id VARCHAR(300) PRIMARY KEY, v LONGTEXT)',
        ],
        { server },
      ),
    ),
  );
  await source.run(
    `INSERT INTO items ${series('mysql', 400, "LPAD(n, 300, 'k'), REPEAT('x', IF(n = 7, 99999, 1000))")}`,
    'SET GLOBAL max_allowed_packet = 65536',
  );
  pair = new Pair(source, target);
}, 120_000);
afterAll(clearUp);

test.each(['STREAM', 'DIGEST'])(
  'a value over the limit is compared whole or not at all under %s',
  async (strategy) => {
    const options = { strategy };
    expect((await pair.compare({ table: 'texts', options })).brief).toEqual(['ROW_MISMATCH 1 v']);
    await expect(pair.compare({ table: 'shapes', options })).rejects.toThrow('max_allowed_packet');
  },
);

test('a row whose before-image cannot be read is skipped, and the rest land', async () => {
  expect(await pair.mend({ table: 'shapes', columns: ['n'] })).toEqual({
    skipped: [expect.stringContaining('max_allowed_packet')],
    left: ['ROW_MISMATCH 1 n'],
  });
});

test('searches and writes are cut below the limit, and only a row that is over it is skipped', async () => {
  const run = await pair.compare();
  expect((await scriptOf(run)).counts.insert).toBe(399);
  expect((await pair.reconcile(run, { dryRun: true })).inserted).toBe(399);
  const repair = await pair.reconcile(run);
  expect(repair).toMatchObject({ inserted: 399, skipped: [expect.stringContaining('max_allowed_packet')] });
  expect((await repair.undo()).restored).toBe(399);
});
