import { afterAll, describe, expect, test } from 'vitest';
import { accountOn, ordinaryAccountOn, WRITE } from '../support/accounts';
import { createDatabase, dropDatabases, series } from '../support/databases';
import { MENDED, Pair, scriptOf } from '../support/engine';
import { validateEntry } from '../support/workflow-levels';

afterAll(dropDatabases);

const TABLE = (name: string) => `CREATE TABLE ${name} (id INT PRIMARY KEY, v INT)`;
const FILL = (name: string) => `INSERT INTO ${name} ${series('postgresql', 8, 'n, n')}`;
const policy = (name: string, condition = 'id <= 6') => [
  `ALTER TABLE ${name} ENABLE ROW LEVEL SECURITY`,
  `CREATE POLICY some_rows ON ${name} USING (${condition})`,
];

describe('row-level security', () => {
  const HIDDEN = { code: 'ROWS_HIDDEN', message: expect.stringContaining('visibleRowsOnly') };
  const VISIBLE = { options: { visibleRowsOnly: true } };

  /** The tables `wanted` and `items` of one database, each with the rows 1 to 8. */
  async function twins(...statements: string[]) {
    const tables = ['wanted', 'items'].flatMap((name) => [TABLE(name), FILL(name)]);
    const account = await ordinaryAccountOn(await createDatabase('postgresql', [...tables, ...statements]));
    return new Pair(account, account, { sourceTable: 'wanted' });
  }

  test.each([
    ['the source', policy('wanted')],
    ['the target', policy('items')],
    ['both sides, hiding every row', [...policy('wanted', 'false'), ...policy('items', 'false')]],
  ])('on %s gives no verdict, however the tables are read', async (_, statements) => {
    const pair = await twins(...statements);
    for (const options of [{ strategy: 'STREAM' }, { strategy: 'DIGEST' }, { countOnly: true }])
      await expect(pair.compare({ options })).rejects.toMatchObject(HIDDEN);
    const entry = { fullyQualifiedName: 'wanted', targetName: 'items' };
    const schemaOnly = { validationConfiguration: { metricsValidation: false } };
    for (const root of [{}, schemaOnly])
      await expect(validateEntry(pair, entry, root)).rejects.toMatchObject(HIDDEN);
  });

  test('is found through views, functions, partitions and a forced owner, and only where it applies', async () => {
    const pair = await twins(
      ...[TABLE('kept'), FILL('kept'), ...policy('kept')],
      ...[TABLE('owned'), FILL('owned'), ...policy('owned')],
      'CREATE VIEW as_admin AS SELECT * FROM kept',
      'CREATE VIEW as_caller WITH (security_invoker) AS SELECT * FROM kept',
      'CREATE VIEW stacked AS SELECT * FROM as_caller',
      'CREATE VIEW as_owner AS SELECT * FROM kept',
      "CREATE FUNCTION all_kept() RETURNS SETOF kept LANGUAGE plpgsql AS 'BEGIN RETURN QUERY TABLE kept; END'",
      'CREATE VIEW computed AS SELECT * FROM all_kept()',
      `${TABLE('parted')} PARTITION BY RANGE (id)`,
      ...['CREATE TABLE leaf PARTITION OF parted DEFAULT', FILL('parted'), ...policy('leaf')],
      ...[TABLE('parent'), 'CREATE TABLE heir () INHERITS (parent)', FILL('heir'), ...policy('heir')],
    );
    const { run, user } = pair.source as never as { run; user };
    await run(`ALTER TABLE owned OWNER TO ${user}`, `ALTER VIEW as_owner OWNER TO ${user}`);
    const compare = (sourceTable: string) => pair.compare({ sourceTable, key: ['id'] });
    for (const name of ['as_admin', 'owned', 'parted', 'parent'])
      expect(await compare(name)).toMatchObject({ status: 'COMPLETED', sourceRowsCount: 8 });
    await run('ALTER TABLE owned FORCE ROW LEVEL SECURITY');
    for (const name of ['as_caller', 'stacked', 'as_owner', 'computed', 'leaf', 'heir', 'owned'])
      await expect(compare(name), name).rejects.toMatchObject(HIDDEN);
  });

  test.each(['wanted', 'items'])(
    'switched on for %s after the run stops a reconcile and a script',
    async (name) => {
      const pair = await twins('UPDATE items SET v = 0 WHERE id IN (1, 8)');
      const run = await pair.compare();
      await pair.target.run(...policy(name));
      for (const dryRun of [true, false])
        await expect(pair.reconcile(run, { dryRun, allowCascade: true })).rejects.toMatchObject(HIDDEN);
      await expect(scriptOf(run)).rejects.toMatchObject(HIDDEN);
      expect(await pair.target.value('SELECT COUNT(*) FROM items WHERE v = 0')).toBe('2');
    },
  );

  test('switched on after a reconcile stops its undo', async () => {
    const pair = await twins('DELETE FROM items WHERE id = 8');
    const { undo } = await pair.reconcile(await pair.compare());
    await pair.target.run(...policy('items'));
    await expect(undo()).rejects.toMatchObject({ code: 'ROWS_HIDDEN' });
    await pair.target.run('ALTER TABLE items DISABLE ROW LEVEL SECURITY');
    expect(await undo()).toMatchObject({ restored: 1 });
  });

  test('with the visible rows as the scope, the run is filtered and nothing is deleted', async () => {
    const pair = await twins(
      ...policy('wanted'),
      'UPDATE items SET v = 0 WHERE id = 1',
      'DELETE FROM items WHERE id = 2',
    );
    const run = await pair.compare(VISIBLE);
    expect(run).toMatchObject({ scope: { filtered: true }, sourceRowsCount: 6, totalDifferences: 4 });
    const everything = { allowCascade: true, allowMassDelete: true, deleteFilteredRows: true };
    expect((await scriptOf(run, everything)).counts).toEqual({
      insert: 1,
      update: 1,
      delete: 0,
    });
    const done = await pair.reconcile(run, everything);
    const reason = expect.stringContaining('never deleted');
    expect(done).toMatchObject({ inserted: 1, updated: 1, deleted: 0, skipped: [reason, reason] });
    expect(await done.undo()).toMatchObject({ restored: 2 });

    await pair.target.run(...policy('items', 'false'), 'ALTER POLICY some_rows ON wanted USING (false)');
    expect(await pair.compare({ options: { ...VISIBLE.options, countOnly: true } })).toMatchObject({
      status: 'COMPLETED',
      scope: { filtered: true },
    });
    const root = { validationConfiguration: { rowValidation: true, visibleRowsOnly: true } };
    const { notes } = await validateEntry(pair, { fullyQualifiedName: 'wanted', targetName: 'items' }, root);
    expect(notes).toContain('Only the rows that the accounts can see were validated.');
  });

  test('a row that the target may be hiding is not inserted a second time', async () => {
    const pair = await twins(...policy('items', 'v > 0'), 'UPDATE items SET v = 0 WHERE id = 1');
    expect(await pair.mend(VISIBLE)).toMatchObject({ skipped: [expect.stringContaining('duplicate key')] });
    await pair.target.run('ALTER TABLE items DROP CONSTRAINT items_pkey');
    expect(await pair.mend(VISIBLE)).toMatchObject({ skipped: [expect.stringContaining('may hide')] });
    expect(await pair.target.value('SELECT COUNT(*) FROM items')).toBe('8');
  });

  test("a row that the target's policy refuses is skipped, and the rest land", async () => {
    const pair = await twins(...policy('items', 'id < 8'), 'DELETE FROM items WHERE id IN (1, 8)');
    expect(await pair.mend(VISIBLE)).toEqual({
      skipped: [expect.stringContaining('row-level security')],
      left: ['MISSING_IN_TARGET 8'],
    });
  });
});

describe.each(['mysql', 'mariadb', 'postgresql'] as const)('grants on columns in %s', (engine) => {
  const HIDDEN = { code: 'COLUMNS_HIDDEN', message: expect.stringContaining('SELECT on the whole table') };
  const create = (secret = 'secret INT') =>
    createDatabase(engine, [
      ...['wanted', 'items'].map((name) => `CREATE TABLE ${name} (id INT PRIMARY KEY, ${secret}, v INT)`),
      'INSERT INTO wanted (id, secret, v) VALUES (1, 1, 1)',
      'INSERT INTO items (id, secret, v) VALUES (1, 2, 1), (2, 2, 2)',
    ]);
  const SOME = ['SELECT (id, v) ON wanted', 'SELECT (id, v), INSERT, DELETE ON items'];

  test('give no verdict on either side, unless they cover every column', async () => {
    const admin = await create();
    const some = await accountOn(admin, 'SELECT (id, v) ON wanted', 'SELECT (id, v) ON items');
    for (const [source, target] of [
      [some, some],
      [some, admin],
      [admin, some],
    ]) {
      await expect(new Pair(source, target).compare({ sourceTable: 'wanted' })).rejects.toMatchObject(HIDDEN);
      await expect(
        validateEntry({ source, target }, { fullyQualifiedName: 'wanted', targetName: 'items' }),
      ).rejects.toMatchObject(HIDDEN);
    }
    const all = await accountOn(admin, 'SELECT (id, secret, v) ON wanted', 'SELECT (id, secret, v) ON items');
    expect((await new Pair(all, all).compare({ sourceTable: 'wanted' })).brief).toEqual([
      'ROW_MISMATCH 1 secret',
      'MISSING_IN_SOURCE 2',
    ]);
  });

  test('stop a delete and an undo that would lose a column', async () => {
    const account = await accountOn(await create(), 'SELECT ON wanted', `${WRITE} ON items`);
    const pair = new Pair(account, account, { sourceTable: 'wanted', columns: ['v'] });
    const run = await pair.compare();
    const narrow = () =>
      account.run(`REVOKE SELECT ON items FROM ${account.user}`, `GRANT ${SOME[1]} TO ${account.user}`);
    const widen = () => account.run(`GRANT SELECT ON items TO ${account.user}`);
    await narrow();
    await expect(pair.reconcile(run, { allowCascade: true })).rejects.toMatchObject({
      code: 'COLUMNS_HIDDEN',
    });
    await widen();
    const { deleted, undo } = await pair.reconcile(run, { allowCascade: true });
    await narrow();
    await expect(undo()).rejects.toMatchObject(HIDDEN);
    await widen();
    expect([deleted, (await undo()).restored]).toEqual([1, 1]);
    expect(await account.value('SELECT secret FROM items WHERE id = 2')).toBe('2');
  });

  if (engine === 'postgresql')
    test('a run that leaves the hidden column out names it', async () => {
      const some = await accountOn(await create(), ...SOME);
      const run = await new Pair(some, some).compare({ sourceTable: 'wanted', columns: ['v'] });
      expect(run.scope.uncomparedColumns).toEqual(['secret']);
    });
  else
    test.each(['AFTER id', 'AFTER v'])(
      'an invisible column %s with no grant is hidden too',
      async (place) => {
        const admin = await create();
        for (const name of ['wanted', 'items'])
          await admin.run(`ALTER TABLE ${name} MODIFY secret INT INVISIBLE ${place}`);
        const some = await accountOn(admin, 'SELECT (id, v) ON wanted', 'SELECT (id, v) ON items');
        await expect(new Pair(some, some).compare({ sourceTable: 'wanted' })).rejects.toMatchObject(HIDDEN);
        expect(await new Pair(admin, admin).mend({ sourceTable: 'wanted' })).toEqual(MENDED);
      },
    );
});
