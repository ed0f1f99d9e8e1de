import { afterEach, describe, expect, test } from 'vitest';
import { awkwardPair, EVERY_COLUMN } from '../support/awkward';
import { dropDatabases, sqlEngines } from '../support/databases';
import { dump } from '../support/dump';
import { pairOf } from '../support/engine';

afterEach(dropDatabases);

const TABLE = 'CREATE TABLE items (id INT PRIMARY KEY, name VARCHAR(20), qty INT)';
const holding = (rows, table = TABLE) => [table, `INSERT INTO items VALUES ${rows}`];
/** Row 1 differs, 2 is only on the source, and 3 only on the target. */
const drifted = (later = [], target = 'postgresql') =>
  pairOf(
    holding("(1, 'one', 1), (2, 'two', 2)"),
    [...holding("(1, 'uno', 1), (3, 'tres', 3)"), ...later],
    ['sqlite', target],
  );
const contents = async ({ target }) =>
  (await target.rows('SELECT id, name, qty FROM items ORDER BY id')).map((row) => row.join(' '));
const trigger = (events, body) => [
  `CREATE FUNCTION meddle() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ${body}; RETURN NEW; END $$`,
  `CREATE TRIGGER meddle BEFORE ${events} ON items FOR EACH ROW EXECUTE FUNCTION meddle()`,
];
const fix = async (pair, request = {}) => pair.reconcile(await pair.compare(request));

async function expectRoundTrip(pair, written, request = {}) {
  const before = await dump(pair.target);
  const { inserted, updated, deleted, skipped, undo } = await fix(pair, request);
  expect([inserted + updated + deleted, skipped]).toEqual([written, []]);
  expect((await pair.compare(request)).brief).toEqual([]);
  expect(await dump(pair.target)).not.toEqual(before);
  expect(await undo()).toEqual({ restored: written, unchanged: 0, skipped: [], notices: [] });
  expect(await dump(pair.target)).toEqual(before);
}

describe.each(sqlEngines)('reconcile then undo gives an identical dump on %s', (engine) => {
  test('with awkward values, identity and generated columns', async () => {
    await expectRoundTrip(await awkwardPair(engine), 6, EVERY_COLUMN);
  });

  test('with columns that were not compared', async () => {
    await expectRoundTrip(await awkwardPair(engine), 6, { columns: ['qty'] });
  });

  test('with swapped unique values and rows that refer to each other', async () => {
    const table = `CREATE TABLE items (id INT PRIMARY KEY, code VARCHAR(20) NOT NULL UNIQUE, parent INT,
      FOREIGN KEY (parent) REFERENCES items (id) ON DELETE CASCADE)`;
    const pair = await pairOf(
      holding("(1, 'b', NULL), (2, 'a', 1), (9, 'x', 1), (8, 'y', 9), (7, 'z', 8)", table),
      holding("(1, 'a', NULL), (2, 'b', 1), (5, 'z', 2), (4, 'y', 5), (3, 'x', 4)", table),
      ['sqlite', engine],
    );
    await expectRoundTrip(pair, 8);
  });

  test('with a key that is no primary key, and differs only in case', async () => {
    const table = 'CREATE TABLE items (code VARCHAR(9), qty INT)';
    const pair = await pairOf(holding("('A', 1), ('b', 2)", table), holding("('a', 1), ('b', 3)", table), [
      'sqlite',
      engine,
    ]);
    await expectRoundTrip(pair, 3, { key: ['code'] });
  });
});

test('decimals in JSON on MySQL are written, and come back, digit for digit', async () => {
  const documents = [
    "JSON_OBJECT('price', 19.90, 'a\"b', JSON_ARRAY(1.5, -5.00, JSON_OBJECT('', 0.10)))",
    'JSON_ARRAY(12345678901234567890.123456789, 18446744073709551615, 9007199254740993)',
    'JSON_ARRAY(7.038531e-26, 0.9999999999999999e0, 123456.78901234567e0, 1e15, 2e0)',
    'CAST(1.50 AS JSON)',
    "JSON_OBJECT('plain', 1)",
    'NULL',
  ];
  const holdingDocuments = (shift: number, extra: number) =>
    holding(
      documents.flatMap((document, index) => [
        `(${(index + shift) % documents.length}, ${document})`,
        `(${extra + index}, ${document})`,
      ]),
      'CREATE TABLE items (id INT PRIMARY KEY, body JSON)',
    );
  const pair = await pairOf(holdingDocuments(0, 10), holdingDocuments(1, 20), ['mysql', 'mysql']);
  await expectRoundTrip(pair, 18);
});

test.each([
  ['a view', 'mysql', 'CREATE TABLE whole (id INT PRIMARY KEY, qty INT, own INT)'],
  ['a view', 'postgresql', 'CREATE TABLE whole (id INT PRIMARY KEY, qty INT, own INT)'],
  ['a parent', 'postgresql', 'CREATE TABLE items (id INT PRIMARY KEY, qty INT)'],
] as const)('a delete through %s on %s warns that its image is not whole', async (kind, engine, table) => {
  const pair = await pairOf(
    holding('(1, 1)', 'CREATE TABLE items (id INT PRIMARY KEY, qty INT)'),
    [
      table,
      kind === 'a view'
        ? 'CREATE VIEW items AS SELECT id, qty FROM whole'
        : 'CREATE TABLE whole (own INT) INHERITS (items)',
      'INSERT INTO whole VALUES (1, 0, 7), (2, 2, 8)',
    ],
    ['sqlite', engine],
  );
  const detail = expect.stringMatching(/^1 delete could lose what the (view|parent table) "items"/);
  for (const dryRun of [true, false])
    expect(await pair.reconcile(await pair.compare(), { dryRun, allowCascade: true })).toMatchObject({
      updated: 1,
      deleted: 1,
      notices: [{ code: 'CASCADE_NOT_UNDONE', detail }],
    });
});

describe('columns that the target fills', () => {
  test('ON UPDATE CURRENT_TIMESTAMP and an invisible column come back as they were', async () => {
    const pair = await drifted(
      [
        'ALTER TABLE items ADD touched TIMESTAMP(6) DEFAULT CURRENT_TIMESTAMP(6) ON UPDATE CURRENT_TIMESTAMP(6), ADD own INT INVISIBLE',
        "UPDATE items SET touched = '2020-01-01', own = id",
      ],
      'mysql',
    );
    await expectRoundTrip(pair, 3);
  });

  test('what an insert trigger stamps on a returning row is put right', async () => {
    const stamps = [
      'ALTER TABLE items ADD created timestamptz DEFAULT now()',
      ...trigger('INSERT', 'NEW.created = now()'),
    ];
    await expectRoundTrip(await drifted(stamps), 3);
  });

  test('what a trigger stamps on every write is named, and the rest comes back', async () => {
    const pair = await drifted([
      'ALTER TABLE items ADD touched timestamptz',
      ...trigger('UPDATE', 'NEW.touched = now()'),
    ]);
    const before = await contents(pair);
    expect(await (await fix(pair)).undo()).toMatchObject({
      restored: 3,
      notices: [
        { code: 'NOT_RESTORED', column: 'touched', detail: expect.stringContaining('1 restored row') },
      ],
    });
    expect(await contents(pair)).toEqual(before);
  });

  test('a compared value that the target will not take back is rolled back and listed', async () => {
    const pair = await drifted();
    const { undo } = await fix(pair);
    await pair.target.run(...trigger('INSERT OR UPDATE', 'NEW.name = upper(NEW.name)'));
    expect((await undo()).skipped).toEqual([
      expect.stringMatching(/^1: The target changed "name".*rolled back/),
      expect.stringMatching(/^3: The target changed "name".*rolled back/),
    ]);
    expect(await contents(pair)).toEqual(['1 one 1']);
  });

  test('a write that the target rounded within the tolerance is undone too', async () => {
    const table = (digits) => `CREATE TABLE items (id INT PRIMARY KEY, seen TIMESTAMP(${digits}))`;
    const pair = await pairOf(
      holding("(1, '2024-01-01 10:00:00.123456'), (2, '2024-01-01 10:00:00.999999')", table(6)),
      holding("(1, '2020-01-01')", table(3)),
      ['postgresql', 'postgresql'],
    );
    await expectRoundTrip(pair, 2);
  });
});

describe('rows that changed since', () => {
  test('are skipped and listed, whichever column changed', async () => {
    const pair = await drifted();
    const { undo } = await fix(pair, { columns: ['name'] });
    await pair.target.run('UPDATE items SET qty = 50', "INSERT INTO items VALUES (3, 'new', 3)");
    expect(await undo()).toMatchObject({
      restored: 0,
      skipped: [
        '1: The row has changed since it was reconciled, in "qty".',
        '2: The row has changed since it was reconciled, in "qty".',
        expect.stringMatching(/^3: .*another row has it now/),
      ],
    });
    expect(await contents(pair)).toEqual(['1 one 50', '2 two 50', '3 new 3']);
  });

  test('a deleted row stays deleted, and one that is as before needs no write', async () => {
    const pair = await drifted();
    const { undo } = await fix(pair);
    await pair.target.run('DELETE FROM items');
    expect(await undo()).toMatchObject({
      restored: 1,
      unchanged: 1,
      skipped: [expect.stringMatching(/^1: .*deleted/)],
    });
    expect(await contents(pair)).toEqual(['3 tres 3']);
  });

  test('a change between the read and the write is not overwritten', async () => {
    const pair = await drifted();
    const { undo } = await fix(pair);
    const { skipped } = await undo(() => pair.target.run("UPDATE items SET name = 'late' WHERE id = 1"));
    expect([skipped.length, await contents(pair)]).toEqual([1, ['1 late 1', '3 tres 3']]);
  });

  test.each(['CASCADE', 'SET NULL', 'RESTRICT'])(
    'a row that others now refer to (%s) is kept',
    async (rule) => {
      const pair = await drifted([`CREATE TABLE parts (item INT REFERENCES items ON DELETE ${rule})`]);
      const { undo } = await fix(pair);
      await pair.target.run('INSERT INTO parts VALUES (2)');
      expect(await undo()).toMatchObject({ restored: 2, skipped: [expect.stringMatching(/^2: .*"parts"/)] });
      expect(await pair.target.value('SELECT item FROM parts')).toBe('2');
    },
  );

  test('a column added since is left alone, and a dropped one refuses the undo', async () => {
    const pair = await drifted();
    const { undo } = await fix(pair);
    await pair.target.run('ALTER TABLE items RENAME qty TO amount');
    await expect(undo()).rejects.toMatchObject({ code: 'TABLE_CHANGED' });
    await pair.target.run(
      'ALTER TABLE items RENAME amount TO qty',
      'ALTER TABLE items ADD later INT',
      'UPDATE items SET later = 5',
    );
    expect(await undo()).toMatchObject({ restored: 2, skipped: [expect.stringMatching(/^2: .*added/)] });
    expect(await pair.target.value('SELECT name || later FROM items WHERE id = 1')).toBe('uno5');
  });
});

test('rows that followed an update by ON UPDATE CASCADE follow it back', async () => {
  const pair = await drifted([
    'ALTER TABLE items ADD UNIQUE (name)',
    'CREATE TABLE parts (item VARCHAR(20) REFERENCES items (name) ON UPDATE CASCADE)',
    "INSERT INTO parts VALUES ('uno')",
  ]);
  await expectRoundTrip(pair, 3);
});

test('a keyless run writes nothing, so there is nothing to undo', async () => {
  const table = 'CREATE TABLE items (qty INT)';
  const pair = await pairOf(holding('(1)', table), holding('(2)', table), ['sqlite', 'sqlite']);
  const { skipped, undo } = await fix(pair, { options: { keyless: true } });
  expect([skipped.length, (await undo()).restored]).toEqual([2, 0]);
});
