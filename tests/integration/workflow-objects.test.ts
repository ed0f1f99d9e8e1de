import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createDatabase, dropDatabases, series } from '../support/databases';
import { validateEntry } from '../support/workflow-levels';

let pair;
const entry = (name: string, more: object = {}) => ({ fullyQualifiedName: name, ...more });
const orders = (more: object = {}, root: object = {}) => validateEntry(pair, entry('Orders', more), root);

beforeAll(async () => {
  const rows = (engine) =>
    series(
      engine,
      100,
      "n, CASE WHEN n % 2 = 0 THEN 'ACTIVE' ELSE 'CLOSED' END, CASE WHEN n % 10 > 0 THEN n % 7 END, n",
    );
  pair = {
    source: await createDatabase('mysql', [
      'CREATE TABLE Orders (OrderId int PRIMARY KEY, Status varchar(10), Shop int, LoadTs int, KEY by_shop (Shop))',
      `INSERT INTO Orders ${rows('mysql')}`,
      "CREATE VIEW active AS SELECT OrderId, Shop FROM Orders WHERE Status = 'ACTIVE'",
      'CREATE TABLE coded (flag boolean, code varchar(5) NOT NULL UNIQUE, label text)',
      "INSERT INTO coded VALUES (1, 'a', 'x'), (0, 'B', 'y')",
      'CREATE TABLE heap (n int, label text)',
      "INSERT INTO heap VALUES (1, 'x'), (1, 'x'), (2, 'y')",
    ]),
    target: await createDatabase('postgresql', [
      'CREATE TABLE orders (order_id int PRIMARY KEY, status varchar(10), shop int, load_ts int)',
      'CREATE INDEX ON orders (shop)',
      `INSERT INTO orders ${rows('postgresql')}`,
      "CREATE VIEW active AS SELECT order_id, shop FROM orders WHERE status = 'ACTIVE'",
      'CREATE MATERIALIZED VIEW frozen AS SELECT * FROM active',
      'CREATE SCHEMA sales',
      'CREATE TABLE sales.orders (LIKE orders INCLUDING ALL)',
      'CREATE TABLE renamed AS SELECT order_id AS "Id", status AS "State", shop, load_ts + 1 AS load_ts FROM orders',
      'CREATE TABLE moved (LIKE orders INCLUDING ALL)',
      'INSERT INTO moved SELECT order_id, status, CASE order_id WHEN 1 THEN 6 ELSE shop END, load_ts FROM orders',
      'CREATE TABLE coded (flag boolean, code varchar(5) NOT NULL, label text)',
      "INSERT INTO coded VALUES (true, 'a', 'x'), (false, 'B', 'z')",
      'CREATE TABLE heap (n int, label text)',
      "INSERT INTO heap VALUES (1, 'x'), (2, 'y'), (2, 'y')",
    ]),
  };
});
afterAll(dropDatabases);

describe('names', () => {
  test('a bare name, and one with its database, pair with the default schema', async () => {
    for (const name of ['Orders', 'ORDERS', `${pair.source.name}.Orders`, `${pair.source.name}.dbo.Orders`]) {
      const found = await validateEntry(pair, name);
      expect(found).toMatchObject({ schema: [], metrics: [], rows: 'SUCCESS' });
      expect(found.plan.spec.targetTable).toBe('orders');
    }
  });

  test('a schema mapping or targetSchema picks the target, and an empty one is not compared', async () => {
    const mapped = { schemaMappings: { [pair.source.name]: 'sales' } };
    for (const found of [await orders({ targetSchema: 'sales' }), await orders({}, mapped)])
      expect(found).toMatchObject({ emptyTarget: true, schema: ['table ROW_COUNT FAILURE'], partitions: [] });
  });

  test("a database that is not the connection's is not taken for it", async () => {
    await expect(orders({}, { targetDatabase: 'elsewhere' })).rejects.toThrow(
      /no table or view "elsewhere.Orders"/,
    );
    await expect(validateEntry(pair, 'elsewhere.Orders')).rejects.toThrow(/^Source: there is no table/);
  });

  test('isCaseSensitive holds for tables and columns', async () => {
    await expect(orders({ isCaseSensitive: true })).rejects.toThrow(/^Target: there is no table/);
    const exact = await orders({
      isCaseSensitive: true,
      targetName: 'orders',
      columnMappings: { OrderId: 'order_id' },
    });
    expect(exact.schema).toContain('Status COLUMN_NAME FAILURE');
    expect(exact.rows).toBe('FAILURE');
  });

  test('an object is detected as a view, but not as a materialized one', async () => {
    const view = entry('active', { indexColumnList: ['OrderId'] });
    const detect = (more) => validateEntry(pair, { ...view, ...more }, {}, { list: 'objects' });
    expect(await detect({})).toMatchObject({ schema: [], metrics: [], rows: 'SUCCESS' });
    await expect(detect({ targetName: 'frozen' })).rejects.toThrow(/is a materialized view/);
    expect((await detect({ targetName: 'frozen', objectType: 'VIEW' })).rows).toBe('SUCCESS');
  });
});

describe('columns and rows', () => {
  const renamed = {
    targetName: 'renamed',
    columnMappings: { Status: 'State' },
    targetIndexColumnList: ['Id'],
    indexColumnList: ['OrderId'],
  };

  test('mappings pair columns, and a selection leaves some out', async () => {
    expect((await orders(renamed)).failed).toHaveLength(100);
    const excluded = await orders({
      ...renamed,
      columnSelectionList: ['r".*ts"', 'nothing'],
      useColumnSelectionAsExcludeList: true,
    });
    expect(excluded).toMatchObject({ metrics: [], rows: 'SUCCESS' });
    expect(excluded.notes).toContain('No source column matches "nothing" of columnSelectionList.');
    const included = await orders({ ...renamed, columnSelectionList: ['STATUS'] });
    expect(new Set(included.checks.map(({ column }) => column))).toEqual(new Set([null, 'Status']));
    await expect(orders({ columnSelectionList: ['nothing'] })).rejects.toThrow(/leaves no column/);
  });

  test("the target's WHERE may name columns as the source does, and narrows each partition", async () => {
    const where = "Status = 'ACTIVE' AND (OrderId < 11 OR OrderId > 90)";
    const found = await orders({
      ...renamed,
      columnSelectionList: ['Status'],
      sourceWhereClause: where,
      targetWhereClause: where,
      targetPartitionSizeRows: 4,
    });
    expect(found.partitions.map(({ counts }) => counts)).toEqual(
      [4, 4, 2].map((rows) => ({ source: rows, target: rows })),
    );
    expect(found).toMatchObject({ metrics: [], rows: 'SUCCESS' });
  });

  test('a target that only its WHERE empties is compared', async () => {
    const found = await orders({ sourceWhereClause: 'OrderId < 3', targetWhereClause: '1 = 0' });
    expect(found).toMatchObject({ emptyTarget: false, failed: ['NOT_FOUND_TARGET 1', 'NOT_FOUND_TARGET 2'] });
  });

  test('SQL cannot write', async () => {
    await pair.target.run('CREATE SEQUENCE counter');
    await expect(orders({ targetWhereClause: "nextval('counter') > 0" })).rejects.toThrow(/read-only/);
  });

  test('modifiers reach the source, and may only be hints', async () => {
    const hinted = {
      selectModifier: '/*+ MAX_EXECUTION_TIME(60000) */ SQL_NO_CACHE',
      objectModifier: 'USE INDEX (by_shop)',
    };
    expect(await orders({ queryModifiers: hinted })).toMatchObject({ metrics: [], rows: 'SUCCESS' });
    await expect(orders({}, { queryModifiers: { objectModifier: 'FORCE INDEX (gone)' } })).rejects.toThrow(
      /^Source: Key 'gone'/,
    );
    for (const queryModifiers of [
      { selectModifier: 'DISTINCT' },
      { objectModifier: 'JOIN coded' },
      { objectModifier: 'WHERE 1 = 0' },
    ])
      await expect(orders({ queryModifiers })).rejects.toThrow(/may hold only/);
  });
});

describe('keys and partitions', () => {
  test.each([
    [100, 1],
    [25, 4],
    [30, 4],
  ])('100 rows at %i a partition make %i', async (targetPartitionSizeRows, total) => {
    const { partitions } = await orders({ targetPartitionSizeRows });
    expect(partitions).toHaveLength(total);
    expect(partitions.reduce((sum, { counts }) => sum + counts.target, 0)).toBe(100);
  });

  test('NULLs are in the first partition, and a row in another partition on the target is a mismatch', async () => {
    const found = await orders({
      targetName: 'moved',
      columnNamesToPartitionBy: ['Shop'],
      targetPartitionSizeRows: 30,
    });
    expect(found.partitions.length).toBeGreaterThan(2);
    expect(found.partitions.reduce((sum, { counts }) => sum + counts.source, 0)).toBe(100);
    expect(new Set(found.failed)).toEqual(new Set(['MISMATCH 1 Shop']));
  });

  test('a unique index is the key where there is no primary key, and with neither whole rows are compared', async () => {
    const coded = await validateEntry(pair, entry('coded', { targetPartitionSizeRows: 1 }));
    expect(coded).toMatchObject({ plan: { partitionColumns: ['code'] }, failed: ['MISMATCH B label'] });
    const heap = await validateEntry(pair, 'heap');
    expect(heap.failed.sort()).toEqual(['NOT_FOUND_SOURCE 2 y', 'NOT_FOUND_TARGET 1 x']);
  });

  test('a unique index that holds NULL is not the key', async () => {
    for (const database of [pair.source, pair.target])
      await database.run('CREATE TABLE sparse (code int UNIQUE, n int)', 'INSERT INTO sparse VALUES (1, 1)');
    expect((await validateEntry(pair, 'sparse')).plan.spec.key).toEqual(['code']);
    for (const database of [pair.source, pair.target])
      await database.run('INSERT INTO sparse VALUES (NULL, 2), (NULL, 3)');
    expect((await validateEntry(pair, 'sparse')).rows).toBe('SUCCESS');
    await pair.target.run('UPDATE sparse SET n = 4 WHERE n = 3');
    expect((await validateEntry(pair, 'sparse')).failed).toHaveLength(2);
  });

  test('a key that is not unique is reported however small the partitions', async () => {
    const repeated = { indexColumnList: ['Status'], targetPartitionSizeRows: 2 };
    expect((await orders(repeated)).failed).toEqual([
      'DUPLICATE_BOTH_SIDES ACTIVE',
      'DUPLICATE_BOTH_SIDES CLOSED',
    ]);
  });

  test('a partition column must exist', async () => {
    await expect(orders({ columnNamesToPartitionBy: ['OrderId % 2'] })).rejects.toThrow(
      /has no column "OrderId % 2"/,
    );
  });
});
