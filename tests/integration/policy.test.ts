import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { dropDatabases } from '../support/databases';
import { pairOf } from '../support/engine';

const policy = {
  deniedTables: ['Bonus'],
  maskedColumns: ['items', 'owners', 'zone'].map((table) => ({ table, column: 'pin' })),
  allowedFunctions: ['reverse'],
};
const DENIED = { code: 'PermissionDenied' };

let pair;
beforeAll(async () => {
  const statements = [
    'CREATE TABLE items (id INT PRIMARY KEY, name VARCHAR(9), pin VARCHAR(9), bonus INT, sold DATE)',
    "INSERT INTO items VALUES (1, 'ann', '11', 0, '2024-01-01'), (2, 'bob', '22', 0, '2025-01-01'), (3, 'pin', '33', 0, NULL)",
    'CREATE TABLE owners (item INT, pin VARCHAR(9))',
    "INSERT INTO owners VALUES (1, '11')",
    'CREATE TABLE bonus (id INT PRIMARY KEY)',
    'CREATE TABLE zone (id INT PRIMARY KEY, pin VARCHAR(9))',
    'CREATE VIEW bonus_view AS SELECT id FROM bonus',
  ];
  pair = await pairOf(statements, statements);
});
afterAll(dropDatabases);

describe.each([
  ['MySQL', 'source', 'Source'],
  ['PostgreSQL', 'target', 'Target'],
])('a policy on %s', (product, side, suffix) => {
  const restrictions = { source: null, target: null, [side]: policy };
  const where = (sql, request = {}) =>
    pair.compare({ restrictions, queryOptions: { [`whereCondition${suffix}`]: sql }, ...request });
  const onlyOn = (name, list) => (product === name ? list : []);

  test.each([false, true])(
    'refuses a denied table, however it is spelled (countOnly %s)',
    async (countOnly) => {
      for (const table of ['bonus', 'BONUS', 'bo_nus'])
        await expect(pair.compare({ restrictions, table, options: { countOnly } })).rejects.toMatchObject(
          DENIED,
        );
    },
  );

  test.each([
    'id IN (SELECT id FROM bonus)',
    'EXISTS (SELECT 1 FROM owners o, bonus b)',
    'EXISTS (SELECT 1 FROM owners o JOIN bonus b ON b.id = o.item)',
    'EXISTS (SELECT 1 FROM owners a JOIN owners b ON a.item = b.item, bonus)',
    'id IN (SELECT item FROM owners UNION SELECT id FROM bonus)',
    'id IN (SELECT item FROM owners WHERE item IN (SELECT id FROM bonus))',
    'id IN (SELECT id FROM (SELECT id FROM bonus) b)',
    'id IN (SELECT id FROM bonus_view)',
    'id IN (TABLE bonus)',
    'id IN (WITH b AS (SELECT id FROM bonus) SELECT id FROM b)',
    'EXISTS (SELECT 1 FROM information_schema.tables)',
    ...onlyOn('MySQL', ['id IN (SELECT id FROM `bonus`)', 'EXISTS (SELECT 1 FROM mysql.user)']),
    ...onlyOn('PostgreSQL', [
      'id IN (SELECT id FROM public."bonus")',
      'EXISTS (SELECT 1 FROM pg_stats)',
      'EXISTS (SELECT 1 AS distinct FROM bonus)',
    ]),
  ])('refuses a withheld table in %s', async (sql) => {
    await expect(where(sql)).rejects.toMatchObject(DENIED);
  });

  test.each([
    "pin = '11'",
    "PIN = '11'",
    "items.pin = '11'",
    "LOWER(pin) LIKE '1%'",
    "EXISTS (SELECT 1 FROM owners o WHERE o.pin = '11')",
    "(1, '11') IN (SELECT * FROM owners)",
    "(1, '11') IN (SELECT o.* FROM owners o)",
    "(1, '11') IN (SELECT DISTINCT * FROM owners)",
    'EXISTS (SELECT 1 FROM owners a NATURAL JOIN items)',
    "EXISTS (SELECT 1 FROM owners o (a, name) WHERE name = '11')",
    ...onlyOn('MySQL', ["`Pin` = '11'", "pín = '11'"]),
    ...onlyOn('PostgreSQL', [
      `"pin" = '11'`,
      `U&"p\\0069n" = '11'`,
      "items::text LIKE '%11%'",
      "CONCAT(items) LIKE '%11%'",
      "CONCAT(items.*) LIKE '%11%'",
      "items.concat LIKE '%11%'",
      "EXISTS (SELECT 1 FROM owners o WHERE CAST(o AS text) LIKE '%11%')",
      "EXISTS (SELECT 1 FROM owners year WHERE year::text LIKE '%11%')",
    ]),
  ])('refuses a masked column reached by %s', async (sql) => {
    await expect(where(sql)).rejects.toMatchObject(DENIED);
  });

  test('refuses the whole row of a table that is named like a keyword', async () => {
    await expect(where("CONCAT(zone) LIKE '%11%'", { table: 'zone' })).rejects.toMatchObject(DENIED);
    expect((await where('zone.id > 0', { table: 'zone' })).status).toBe('COMPLETED');
  });

  test.each(["MD5(name) <> ''", "public.lower(name) = 'ann'", "CURRENT_USER <> ''", '@x = 1', 'id = ?'])(
    'refuses %s, which it cannot vouch for',
    async (sql) => {
      await expect(where(sql)).rejects.toMatchObject(DENIED);
    },
  );

  test('holds for ordering expressions, counts and repairs', async () => {
    await expect(
      pair.compare({ restrictions, queryOptions: { [`orderBy${suffix}`]: 'LENGTH(pin)' } }),
    ).rejects.toMatchObject(DENIED);
    await expect(where("pin = '11'", { options: { countOnly: true } })).rejects.toMatchObject(DENIED);
    const run = await where("pin = '11'", { restrictions: undefined });
    await expect(pair.reconcile({ ...run, job: { ...run.job, restrictions } })).rejects.toMatchObject(DENIED);
  });

  test.each([
    ["id BETWEEN 1 AND 2 AND NOT (name LIKE 'b%' OR name IS NULL)", 1],
    ["name = 'pin'", 1],
    ['items.id * 2 > 2 AND bonus = 0', 2],
    ["UPPER(name) IN ('ANN', 'BOB')", 2],
    ["REVERSE(name) = 'nna'", 1],
    ["sold >= DATE '2025-01-01'", 1],
    ['EXTRACT(YEAR FROM sold) = 2024', 1],
    ['CAST(id AS DECIMAL(9, 2)) > 1.5', 2],
    ['CASE WHEN sold IS NULL THEN 1 ELSE 0 END = 1', 1],
    ['id IN (SELECT item FROM owners)', 1],
    ['NOT EXISTS (SELECT * FROM owners AS o WHERE o.item = items.id)', 2],
    ['id > (SELECT COUNT(*) FROM owners a LEFT JOIN owners b ON a.item = b.item)', 2],
    ...onlyOn('MySQL', [
      ['`sold` < NOW() - INTERVAL 1 DAY', 2],
      ['name = "ann"', 1],
    ]),
    ...onlyOn('PostgreSQL', [
      [`"sold" < now() - interval '1 day'`, 2],
      ["id::text ILIKE '1'", 1],
      ['id IN (SELECT item FROM public.owners WHERE item IS DISTINCT FROM id + 1)', 1],
    ]),
  ])('lets %s through', async (sql, rows) => {
    expect((await where(sql))[`${side}RowsScanned`]).toBe(rows);
  });
});

test('an entity filter may not test a masked column', async () => {
  const filter = { clauses: [{ column: 'PIN', operation: 'StartsWith', value: '1' }] };
  await expect(
    pair.compare({ filter, restrictions: { source: policy, target: null } }),
  ).rejects.toMatchObject(DENIED);
});

test("one side's policy binds the other only where that holds a copy of a masked column", async () => {
  const onTarget = (whereConditionTarget, table = 'items') =>
    pair.compare({
      table,
      restrictions: {
        source: { ...policy, maskedColumns: [{ table: 'items', column: 'pin' }] },
        target: null,
      },
      queryOptions: { whereConditionTarget },
    });
  await expect(onTarget("pin <> ''")).rejects.toMatchObject(DENIED);
  expect((await onTarget('id NOT IN (SELECT id FROM bonus)')).targetRowsScanned).toBe(3);
  expect((await onTarget("md5(pin) <> ''", 'zone')).status).toBe('COMPLETED');
});
