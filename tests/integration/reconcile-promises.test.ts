import { afterEach, describe, expect, test } from 'vitest';
import { dropDatabases, series } from '../support/databases';
import { MENDED, pairOf } from '../support/engine';

afterEach(dropDatabases);

const TABLE = 'CREATE TABLE items (id INT PRIMARY KEY, name VARCHAR(20), qty INT)';
const holding = (rows) => [TABLE, `INSERT INTO items VALUES ${rows}`];
/** Row 1 differs in both columns, 2 is only on the source, 3 only on the target, and 4 matches. */
const drifted = (...later) =>
  pairOf(holding("(1, 'one', 1), (2, 'two', 2), (4, 'four', 4)"), [
    ...holding("(1, 'uno', 9), (3, 'tres', 3), (4, 'four', 4)"),
    ...later,
  ]);
const contents = async (database) =>
  (await database.rows('SELECT * FROM items ORDER BY id')).map((row) => row.join(' '));
const trigger = (events, body) => [
  `CREATE FUNCTION meddle() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ${body}; END $$`,
  `CREATE TRIGGER meddle BEFORE ${events} ON items FOR EACH ROW EXECUTE FUNCTION meddle()`,
];

describe('what is written', () => {
  test('the target is made equal and the source is left as it was', async () => {
    const pair = await drifted();
    const before = await contents(pair.source);
    expect(await pair.reconcile(await pair.compare())).toMatchObject({
      inserted: 1,
      updated: 1,
      deleted: 1,
      skipped: [],
    });
    expect([await contents(pair.source), await contents(pair.target)]).toEqual([before, before]);
  });

  test('only the chosen differences are fixed', async () => {
    const pair = await drifted();
    const run = await pair.compare();
    await pair.reconcile({ ...run, differences: run.differences.slice(1, 2) });
    expect((await pair.compare()).brief).toEqual(['ROW_MISMATCH 1 name,qty', 'MISSING_IN_SOURCE 3']);
  });

  test('an insert writes every mapped column, compared or not', async () => {
    const pair = await pairOf(
      [
        'CREATE TABLE items (id INT PRIMARY KEY, a INT, b INT, photo LONGBLOB, private INT)',
        "INSERT INTO items VALUES (1, 2, 3, REPEAT('x', 9000), 5)",
      ],
      [
        'CREATE TABLE items (id INT PRIMARY KEY, a INT, renamed INT, photo BYTEA, private INT, own INT DEFAULT 7)',
      ],
    );
    expect(await pair.mend({ columns: ['a'], columnMapping: { b: 'renamed', private: null } })).toEqual(
      MENDED,
    );
    expect(await pair.target.rows('SELECT a, renamed, length(photo), private, own FROM items')).toEqual([
      ['2', '3', '9000', null, '7'],
    ]);
  });

  test('an update leaves alone what is equal, tolerated or not compared', async () => {
    const table = 'CREATE TABLE items (id INT PRIMARY KEY, name VARCHAR(20), qty INT, same INT, other INT)';
    const pair = await pairOf(
      [table, "INSERT INTO items VALUES (1, 'one', 1, 1, 1)"],
      [
        table,
        "INSERT INTO items VALUES (1, 'ONE', 9, 1, 9)",
        ...trigger('UPDATE OF id, name, same, other', "RAISE 'named'"),
      ],
    );
    expect(
      await pair.mend({ columns: ['name', 'qty', 'same'], options: { stringMode: 'IGNORE_CASE' } }),
    ).toEqual(MENDED);
    expect(await contents(pair.target)).toEqual(['1 ONE 1 1 9']);
  });

  test('`columns` narrows updates but not inserts, and says what still differs', async () => {
    const pair = await drifted();
    const { results } = await pair.reconcile(await pair.compare(), { columns: ['qty'] });
    expect(await contents(pair.target)).toEqual(['1 uno 1', '2 two 2', '4 four 4']);
    expect(results.find(({ result }) => result === 'update').remaining.columnDiffs).toMatchObject([
      { column: 'name' },
    ]);
    expect((await pair.mend({}, { columns: ['qty'] })).skipped).toEqual([
      expect.stringContaining('None of the chosen'),
    ]);
    await expect(pair.mend({}, { columns: ['nope'] })).rejects.toMatchObject({ code: 'COLUMN_NOT_FOUND' });
  });

  test.each([
    ['reconcileInserts', 'MISSING_IN_TARGET 2'],
    ['reconcileDeletes', 'MISSING_IN_SOURCE 3'],
    ['reconcileUpdates', 'ROW_MISMATCH 1 name,qty'],
  ])('%s off leaves that kind of fix undone', async (option, left) => {
    expect(await (await drifted()).mend({ options: { [option]: false } })).toEqual({
      skipped: [expect.stringContaining(option)],
      left: [left],
    });
  });

  test('a dry run writes nothing, and its SQL is the repair', async () => {
    const pair = await drifted();
    const before = await contents(pair.target);
    const preview = await pair.reconcile(await pair.compare(), { dryRun: true });
    expect(preview).toMatchObject({ inserted: 1, updated: 1, deleted: 1 });
    expect(await contents(pair.target)).toEqual(before);
    await pair.target.run(...preview.sql);
    expect((await pair.compare()).brief).toEqual([]);
  });

  test('a dry run foresees a cascade', async () => {
    const pair = await drifted(
      'CREATE TABLE parts (item INT REFERENCES items ON DELETE CASCADE)',
      'INSERT INTO parts VALUES (3)',
    );
    expect(await pair.reconcile(await pair.compare(), { dryRun: true })).toMatchObject({
      deleted: 0,
      skipped: [expect.stringContaining('allowCascade')],
    });
  });

  test('a dry run warns that undo cannot bring back what an allowed cascade takes', async () => {
    const pair = await drifted(
      'CREATE TABLE parts (item INT REFERENCES items ON DELETE CASCADE)',
      'INSERT INTO parts VALUES (3), (3), (4)',
    );
    const detail = '1 delete cascades to rows of "parts". Undo cannot bring those rows back.';
    expect(await pair.reconcile(await pair.compare(), { dryRun: true, allowCascade: true })).toMatchObject({
      deleted: 1,
      notices: [{ code: 'CASCADE_NOT_UNDONE', detail }],
    });
    await pair.target.run('DELETE FROM parts WHERE item = 3');
    const harmless = await pair.reconcile(await pair.compare(), { dryRun: true, allowCascade: true });
    expect(harmless.notices).toEqual([]);
  });

  test('a dry run foresees that a cascade within the table will clear', async () => {
    const pair = await drifted(
      'ALTER TABLE items ADD parent INT REFERENCES items ON DELETE CASCADE',
      "INSERT INTO items VALUES (5, 'child', 5, 3)",
    );
    const run = await pair.compare();
    for (const dryRun of [true, false])
      expect(await pair.reconcile(run, { dryRun })).toMatchObject({ deleted: 2, skipped: [] });
  });

  test('before-images are handed over first, and nothing is written if they cannot be kept', async () => {
    const pair = await drifted();
    const before = await contents(pair.target);
    let planned;
    const beforeCommit = async ({ writes }) => {
      planned = writes;
      expect(await contents(pair.target)).toEqual(before);
      throw new Error('no room');
    };
    await expect(pair.reconcile(await pair.compare(), {}, { beforeCommit })).rejects.toThrow('no room');
    expect(planned.map(({ kind, before }) => [kind, before?.map(({ value }) => value).join(' ')])).toEqual([
      ['delete', '3 tres 3'],
      ['update', '1 uno 9'],
      ['insert', undefined],
    ]);
    expect(await contents(pair.target)).toEqual(before);
  });
});

describe('a read without the WHERE conditions', () => {
  const queryOptions = { whereConditionSource: 'qty < 5', whereConditionTarget: 'qty < 5' };

  test('vetoes the delete of a row that the source holds outside its condition', async () => {
    const pair = await pairOf(holding("(1, 'a', 9)"), holding("(1, 'a', 1), (2, 'b', 2)"));
    expect((await pair.mend({ queryOptions })).skipped).toEqual([expect.stringContaining('source WHERE')]);
    expect(await contents(pair.target)).toEqual(['1 a 1']);
  });

  test.each(['9', 'NULL'])('vetoes a write to a target row outside its condition (qty %s)', async (qty) => {
    const pair = await pairOf(holding("(1, 'a', 1)"), holding(`(1, 'kept', ${qty})`));
    expect((await pair.mend({ queryOptions })).skipped).toEqual([expect.stringContaining('target WHERE')]);
    expect(await pair.target.value('SELECT name FROM items')).toBe('kept');
  });
});

describe('rows that moved on since the run', () => {
  test('differences that no longer hold are dropped without a write', async () => {
    const pair = await drifted();
    const run = await pair.compare();
    await pair.source.run(
      "UPDATE items SET name = 'uno', qty = 9 WHERE id = 1",
      'DELETE FROM items WHERE id = 2',
      "INSERT INTO items VALUES (3, 'tres', 3)",
    );
    expect(await pair.reconcile(run)).toMatchObject({ resolved: 3, inserted: 0, updated: 0, deleted: 0 });
  });

  test("the source's present values are written, not the stored ones", async () => {
    const pair = await drifted();
    const run = await pair.compare();
    await pair.source.run(
      'UPDATE items SET qty = 77 WHERE id < 3',
      "INSERT INTO items VALUES (3, 'back', 3)",
    );
    await pair.reconcile(run);
    expect(await contents(pair.target)).toEqual(['1 one 77', '2 two 77', '3 back 3', '4 four 4']);
  });

  test('newer rows that arrive between the read and the write are not overwritten', async () => {
    const pair = await drifted();
    const newer = [
      'DELETE FROM items WHERE id < 4',
      "INSERT INTO items VALUES (1, 'new', 1), (2, 'new', 2), (3, 'new', 3)",
    ];
    let arrived;
    const beforeWrite = () =>
      (arrived ??= Promise.all([pair.source.run(...newer), pair.target.run(...newer)]));
    expect(await pair.reconcile(await pair.compare(), {}, { beforeWrite })).toMatchObject({
      resolved: 3,
      skipped: [],
    });
    expect(await contents(pair.target)).toEqual(['1 new 1', '2 new 2', '3 new 3', '4 four 4']);
  });

  test('a row that changes before every write is skipped', async () => {
    const pair = await drifted();
    const beforeWrite = () => pair.target.run('UPDATE items SET qty = qty + 1 WHERE id = 1');
    expect(await pair.reconcile(await pair.compare(), {}, { beforeWrite })).toMatchObject({
      inserted: 1,
      deleted: 1,
      skipped: [expect.stringContaining('changed while')],
    });
  });

  test('a table altered since the run is refused', async () => {
    const pair = await drifted();
    const run = await pair.compare();
    await pair.target.run('ALTER TABLE items DROP COLUMN qty');
    await expect(pair.reconcile(run)).rejects.toMatchObject({ code: 'TABLE_CHANGED' });
  });
});

describe('writes that the target does not take as given', () => {
  test('a value that a trigger alters is rolled back', async () => {
    const pair = await drifted(...trigger('INSERT OR UPDATE', 'NEW.name = upper(NEW.name); RETURN NEW'));
    expect((await pair.mend()).skipped).toEqual(
      Array(2).fill(expect.stringMatching(/"name" still differed.*rolled back/)),
    );
    expect(await contents(pair.target)).toEqual(['1 uno 9', '4 four 4']);
  });

  test('writes that a trigger swallows are not counted as fixes', async () => {
    const pair = await drifted(...trigger('INSERT OR UPDATE OR DELETE', 'RETURN NULL'));
    expect(await pair.reconcile(await pair.compare())).toMatchObject({
      inserted: 0,
      updated: 0,
      deleted: 0,
      skipped: { length: 3 },
    });
  });

  test.each([[['mysql', 'postgresql']], [['postgresql', 'mysql']]])(
    'text too long for its column is never stored cut (%j)',
    async (direction) => {
      const pair = await pairOf(
        holding("(1, 'abcdef', 1), (2, 'abc   ', 2), (3, 'abc', 3)"),
        [TABLE.replace('20', '3')],
        direction,
      );
      expect((await pair.mend({ options: { comparisonProfile: 'STRICT' } })).skipped).toHaveLength(2);
      expect(await contents(pair.target)).toEqual(['3 abc 3']);
    },
  );

  test('a key that the target would round is not stored', async () => {
    const pair = await pairOf(
      ['CREATE TABLE items (id DECIMAL(6,3) PRIMARY KEY)', 'INSERT INTO items VALUES (1.004), (2.5)'],
      ['CREATE TABLE items (id NUMERIC(6,2) PRIMARY KEY)'],
    );
    expect((await pair.mend()).skipped).toHaveLength(1);
    expect(await contents(pair.target)).toEqual(['2.50']);
  });
});

describe('mass delete', () => {
  const sized = (source, target) =>
    pairOf(
      [TABLE, `INSERT INTO items ${series('mysql', source, "n, 'x', n")}`],
      [TABLE, `INSERT INTO items ${series('postgresql', target, "n, 'x', n")}`],
    );

  test('over half of the target and over 100 rows is refused before any write', async () => {
    const pair = await sized(100, 201);
    await pair.target.run('UPDATE items SET qty = 0 WHERE id = 1');
    await expect(pair.mend()).rejects.toMatchObject({
      code: 'MASS_DELETE_REFUSED',
      message: expect.stringContaining('101 of the 201'),
    });
    expect((await pair.compare()).totalDifferences).toBe(102);
    expect(await pair.mend({}, { allowMassDelete: true })).toEqual(MENDED);
  });

  test.each([
    ['exactly half', 101, 202],
    ['exactly 100 rows', 1, 101],
  ])('%s needs no consent', async (_, source, target) => {
    expect(await (await sized(source, target)).mend()).toEqual(MENDED);
  });

  test('updates that became deletes because the source was emptied are counted', async () => {
    const pair = await sized(150, 150);
    await pair.target.run('UPDATE items SET qty = 0');
    const run = await pair.compare();
    await pair.source.run('DELETE FROM items');
    await expect(pair.reconcile(run)).rejects.toMatchObject({ code: 'MASS_DELETE_REFUSED' });
  });
});
