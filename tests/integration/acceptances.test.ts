import { afterAll, expect, test } from 'vitest';
import { readAcceptFile } from '@/lib/core/acceptances/file';
import { dropDatabases, series } from '../support/databases';
import { pairOf } from '../support/engine';

afterAll(dropDatabases);

const accepting = (...entries: string[]) => ({
  acceptances: readAcceptFile(`accept: [${entries.map((entry) => `{ reason: r, ${entry} }`).join(',\n  ')}]`),
});

test('a key covers its own row, however it is typed, and no neighbour', async () => {
  const tables = [
    'CREATE TABLE items (id bigint, code text, day date, v int, PRIMARY KEY (id, code, day))',
    'CREATE TABLE "Items" (LIKE items INCLUDING ALL)',
    'CREATE TABLE "OddKeys" (id uuid, at timestamptz, raw bytea, price numeric(6,2), PRIMARY KEY (id, at, raw, price))',
  ];
  const uuid = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11';
  const pair = await pairOf(
    [
      ...tables,
      `INSERT INTO items SELECT id, code, '2024-01-05', 0 FROM unnest('{9007199254740992,9007199254740993}'::bigint[]) id, unnest('{007,7}'::text[]) code`,
      `INSERT INTO "OddKeys" VALUES ('${uuid}', '2024-01-05 10:00+00', '\\x00ff', 1.5)`,
    ],
    tables,
    ['postgresql', 'postgresql'],
  );
  const run = await pair.compare(
    accepting(
      'table: items, key: { DAY: 2024-01-05, Id: 9007199254740993, code: 007 }',
      'table: public.items, key: { id: 9007199254740992, code: 7, day: 2024-01-05 }',
      'table: items, key: { id: 9007199254740992 }',
      'table: Items, key: { id: 9007199254740992, code: 007, day: 2024-01-05 }',
      'table: ITEMS, key: { id: 9007199254740992, code: 007, day: 2024-01-05 }',
      'table: items, key: { id: 9007199254740993, code: 7, day: 2024-01-05 }, column: v',
      'table: items, key: { id: 9007199254740993, code: 7, day: 2024-01-05 }, until: 2001-01-01',
      'table: items, column: v',
    ),
  );
  expect(run.brief).toEqual([
    'MISSING_IN_TARGET 9007199254740992/007/2024-01-05',
    'MISSING_IN_TARGET 9007199254740993/7/2024-01-05',
  ]);
  expect(run.acceptanceMatches).toEqual({ 'line 1': 1, 'line 2': 1 });
  expect(run.notices.slice(-2).map(({ detail }) => detail)).toEqual([
    '3 acceptances of this table matched nothing in this run.',
    '1 acceptance of this table has expired.',
  ]);

  const key = `id: ${uuid.toUpperCase()}, at: 2024-01-05T12:00:00+02:00, raw: 0x00FF, price: 1.5`;
  expect(
    await pair.compare({ table: 'OddKeys', ...accepting(`table: odd_keys, key: { ${key} }`) }),
  ).toMatchObject({
    status: 'COMPLETED',
    acceptedCount: 1,
  });
});

test('what is accepted hides nothing else, uses up no limit, and is never written', async () => {
  const table = (more: string) =>
    `CREATE TABLE items (id INT PRIMARY KEY, name VARCHAR(20), v INT, w INT${more})`;
  const rows = (engine) =>
    `INSERT INTO items (id, name, v, w) ${series(engine, 1200, "n, CONCAT('name ', n), 0, 0")}`;
  const pair = await pairOf(
    [table(', gone INT'), rows('mysql')],
    [
      table(''),
      rows('postgresql'),
      'UPDATE items SET name = upper(name) WHERE id <= 1100',
      'UPDATE items SET w = id * id WHERE id <= 700',
      'UPDATE items SET v = id WHERE id IN (5, 1150)',
      "UPDATE items SET name = 'other' WHERE id IN (1150, 1190)",
      'DELETE FROM items WHERE id = 9',
    ],
  );
  const entries = [
    'table: items, column: W',
    'table: items, key: { id: 1150 }, column: name',
    'table: items, key: { id: 9 }',
    'kind: COLUMN_MISSING, table: items, object: gone',
    'table: items, column: name, cause: LETTER_CASE',
  ];
  const left = ['ROW_MISMATCH 5 v', 'ROW_MISMATCH 1150 v', 'ROW_MISMATCH 1190 name'];
  const limited = (maxEmittedDifferences: number, ...given: string[]) =>
    pair.compare({ ...accepting(...given), options: { maxEmittedDifferences } });
  const run = await limited(3, ...entries);
  expect(run).toMatchObject({ brief: left, errorCode: null, totalDifferences: 3, acceptedCount: 1102 });
  expect(Object.values(run.acceptanceMatches).sort((a, b) => a - b)).toEqual([1, 1, 1, 699, 1099]);
  expect(run.findings.causes.map(({ pattern }) => pattern.cause)).not.toContain('LETTER_CASE');
  expect(await limited(2, ...entries)).toMatchObject({
    brief: left.slice(0, 2),
    errorCode: 'DIFFERENCE_LIMIT_REACHED',
  });
  expect(await limited(2, ...entries.slice(0, 4), 'table: items, column: name')).toMatchObject({
    brief: left.slice(0, 2),
    errorCode: null,
  });

  // A cell of an accepted column that comes to differ after the run is left alone too.
  await pair.target.run('UPDATE items SET w = 1 WHERE id = 1190');
  expect(await pair.reconcile(run)).toMatchObject({ updated: 3, inserted: 0, skipped: [] });
  expect(
    (await pair.target.rows('SELECT * FROM items WHERE id IN (5, 9, 1150, 1190) ORDER BY id')).map(String),
  ).toEqual(['5,NAME 5,0,25', '1150,other,0,0', '1190,name 1190,0,1']);
  expect(await pair.compare(accepting(...entries))).toMatchObject({
    status: 'COMPLETED',
    acceptedCount: 1103,
    scope: { uncomparedColumns: [] },
  });
});

test('an update is rolled back if a trigger overwrites an accepted cell of its row', async () => {
  const table = 'CREATE TABLE items (id int PRIMARY KEY, v int, stamp int)';
  const pair = await pairOf(
    [table, 'INSERT INTO items VALUES (1, 0, 0), (2, 0, 0)'],
    [
      table,
      'INSERT INTO items VALUES (1, 1, 7), (2, 1, 8)',
      'CREATE TRIGGER stamped AFTER UPDATE ON items BEGIN UPDATE items SET stamp = 8 WHERE id = NEW.id; END',
    ],
    ['sqlite', 'sqlite'],
  );
  const done = await pair.reconcile(await pair.compare(accepting('table: items, column: stamp')));
  expect(done).toMatchObject({ updated: 1, skipped: [expect.stringContaining('accepted value of "stamp"')] });
  expect((await pair.target.rows('SELECT * FROM items')).map(String)).toEqual(['1,1,7', '2,0,8']);
});

test('a row does not cover a second with its key, nor a number a text that looks like it', async () => {
  const table = 'CREATE TABLE items (id, v)';
  const pair = await pairOf(
    [table, 'INSERT INTO items VALUES (1, 0)'],
    [table, "INSERT INTO items VALUES (1, 1), (1, 1), (7, 0), ('007', 0)"],
    ['sqlite', 'sqlite'],
  );
  const run = await pair.compare({
    key: ['id'],
    ...accepting('table: items, key: { id: 1 }', 'table: items, key: { id: 007 }'),
  });
  expect(run.brief).toEqual(['DUPLICATE_KEY 1', 'MISSING_IN_SOURCE 7']);
});
