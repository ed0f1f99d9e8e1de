import { afterEach, expect, test } from 'vitest';
import { dropDatabases, series } from '../support/databases';
import { MENDED, pairOf } from '../support/engine';

afterEach(dropDatabases);

const table = (key: string, ...rows: string[]) => [
  `CREATE TABLE items (k ${key} PRIMARY KEY, v INT)`,
  ...rows.map((row) => `INSERT INTO items VALUES (${row}, 1)`),
];

test.each([
  ['DATETIME(6)', 'timestamp(3)', "'2026-01-01 10:00:00.123789'", "'2020-01-01'"],
  ['DATETIME', 'date', "'2026-01-01 10:00:00'", "'2020-01-01'"],
  ['TIME(6)', 'time(0)', "'10:00:00.7'", "'03:00:00'"],
  ['DECIMAL(6,3)', 'numeric(6,2)', '1.005', '7'],
  ['DECIMAL(6,3)', 'int', '1.4', '7'],
  ['DOUBLE', 'real', '0.123456789012', '7'],
  ['VARCHAR(5)', 'char(5)', "'b '", "'z'"],
])(
  "the target's copy of a %s key that %s cannot hold is kept, while a stray row goes",
  async (from, to, key, stray) => {
    const pair = await pairOf(table(from, key), table(to, key, stray));
    const run = await pair.compare();
    expect(run).toMatchObject({ missingInTargetCount: 1, missingInSourceCount: 2 });
    if (to !== 'real') expect(run.notice('LOSSY_COMPARISON', 'k')).toContain('keys match exactly');

    const reason = expect.stringContaining('cannot hold');
    expect(await pair.reconcile(run, { dryRun: true })).toMatchObject({
      deleted: 1,
      inserted: 0,
      skipped: [reason, reason],
    });
    expect(await pair.reconcile(run)).toMatchObject({ deleted: 1, inserted: 0, skipped: [reason, reason] });
    expect(await pair.target.value('SELECT count(*) FROM items')).toBe('1');
  },
);

test('no such copy is deleted when the run stopped before it saw the source row', async () => {
  const rows = (engine, key) => `INSERT INTO items ${series(engine, 20, `${key}, 1`)}`;
  const pair = await pairOf(
    [...table('DECIMAL(6,3)'), rows('mysql', 'n + 0.001')],
    [...table('numeric(6,2)'), rows('postgresql', 'n')],
  );
  const run = await pair.compare({ options: { maxEmittedDifferences: 5 } });
  expect(run.brief.at(-1)).toBe('MISSING_IN_SOURCE 3.00');
  expect((await pair.reconcile(run)).deleted).toBe(0);
});

test.each(['05:10', '06:10'])(
  'a key in the hour that occurs twice matches the instant %s, both ways',
  async (instant) => {
    const [wall, zoned] = [
      table('DATETIME', "'2026-11-01 01:10:00'", "'2026-11-01 01:05:00'"),
      table('timestamptz', `'2026-11-01 ${instant}Z'`, "'2026-11-01 06:05Z'"),
    ];
    const forth = await pairOf(wall, zoned, ['mysql', 'postgresql'], {
      zones: { source: 'America/New_York' },
    });
    const back = await pairOf(zoned, wall, ['postgresql', 'mysql'], {
      zones: { target: 'America/New_York' },
    });
    for (const pair of [forth, back]) {
      expect((await pair.compare()).status).toBe('COMPLETED');
      await pair.target.run('UPDATE items SET v = 2');
      expect(await pair.compare()).toMatchObject({ rowMismatchesCount: 2, totalDifferences: 2 });
      expect(await pair.mend()).toEqual(MENDED);
    }
    expect(await forth.target.value(`SELECT count(*) FROM items WHERE k = '2026-11-01 ${instant}Z'`)).toBe(
      '1',
    );
  },
);

test('an identity outside the key, which cannot be updated, does not hold up the rest of its row', async () => {
  const pair = await pairOf(
    ['CREATE TABLE items (id INT PRIMARY KEY, k INT, v INT)', 'INSERT INTO items VALUES (1, 1, 1)'],
    [
      'CREATE TABLE items (id int GENERATED ALWAYS AS IDENTITY (START 5), k int, v int)',
      'INSERT INTO items (k, v) VALUES (1, 2)',
    ],
    undefined,
    { key: ['k'] },
  );
  expect(await pair.mend()).toEqual({ skipped: [], left: ['ROW_MISMATCH 1 id'] });
  expect((await pair.mend()).skipped).toEqual([expect.stringContaining('"id" cannot be written')]);
});

test('unique text is swapped through a value of its own shape', async () => {
  const pair = await pairOf(
    [
      'CREATE TABLE items (k INT PRIMARY KEY, u VARCHAR(40))',
      "INSERT INTO items VALUES (1, 'a@x'), (2, 'b@x')",
    ],
    [
      "CREATE TABLE items (k int PRIMARY KEY, u text NOT NULL UNIQUE CHECK (u LIKE '%@%'))",
      "INSERT INTO items VALUES (1, 'b@x'), (2, 'a@x')",
    ],
  );
  expect(await pair.mend()).toEqual(MENDED);
});
