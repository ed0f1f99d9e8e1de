import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { locationOf, parseUrl } from '@/lib/connectors/url';
import { EMPTY } from '@/lib/core/apps/definition';
import { runQuery } from '@/lib/engine/apps/run-query';
import { withSession } from '@/lib/engine/databases';
import { defineApp, queryRows, readApp } from '../support/apps';
import { createDatabase, dropDatabases, type TestDatabase } from '../support/databases';
import { runScript } from '../support/dump';
import { MENDED, Pair, scriptOf } from '../support/engine';
import { validateEntry } from '../support/workflow-levels';

let source: TestDatabase;
let target: TestDatabase;
beforeAll(async () => {
  [source, target] = [await createDatabase('postgresql'), await createDatabase('mariadb')];
});
afterAll(dropDatabases);

async function pairOn(table: string, [from, to]: string[], rows: string[], later = '') {
  await source.run(`CREATE TABLE ${table} (${from})`, `INSERT INTO ${table} VALUES ${rows[0]}`);
  await target.run(`CREATE TABLE ${table} (${to}) ${later}`, `INSERT INTO ${table} VALUES ${rows[1]}`);
  return new Pair(source, target, { table });
}
const inSession = (work, changes = {}) => withSession({ ...parseUrl(target.url), ...changes }, 'Shop', work);
const describeTable = (name: string, changes = {}) =>
  inSession(async (session) => session.describeTable(await session.findTable(name)), changes);

describe('the catalog', () => {
  test('tells JSON from long text, in a view and for an account that may only read', async () => {
    await target.run(
      'CREATE TABLE docs (a JSON, b LONGTEXT CHECK (json_valid(b)), c LONGTEXT COLLATE utf8mb4_bin)',
      'CREATE VIEW shown AS SELECT * FROM docs',
      `CREATE USER ${target.name} IDENTIFIED BY 'secret'`,
      `GRANT SELECT ON ${target.name}.* TO ${target.name}`,
    );
    try {
      for (const name of ['docs', 'shown']) {
        const { columns } = await describeTable(name, { user: target.name, password: 'secret' });
        expect(columns.map(({ type }) => type.kind)).toEqual(['json', 'json', 'text']);
      }
    } finally {
      await target.run(`DROP USER ${target.name}`);
    }
  });

  test('keeps apart tables and databases whose names differ only in case', async () => {
    const twin = target.name.toUpperCase();
    await target.run(
      'CREATE TABLE twin (id INT PRIMARY KEY)',
      'CREATE TABLE Twin (other INT PRIMARY KEY)',
      'CREATE TABLE kid (other INT, FOREIGN KEY (other) REFERENCES Twin (other))',
      `CREATE DATABASE ${twin}`,
      `CREATE TABLE ${twin}.stranger (id INT)`,
    );
    const listed = await inSession((session) => session.listTables()).finally(() =>
      target.run(`DROP DATABASE ${twin}`),
    );
    expect(listed.map(({ name }) => name)).not.toContain('stranger');
    const [lower, upper] = [await describeTable('twin'), await describeTable('Twin')];
    expect([lower.primaryKey, upper.primaryKey]).toEqual([['id'], ['other']]);
    expect((await inSession((session) => session.writer.reach(lower))).references).toEqual([]);
    expect((await inSession((session) => session.writer.reach(upper))).references).toHaveLength(1);
  });

  test('reads by an index only if it is in key order, and suggests only such an index', async () => {
    await target.run(`CREATE TABLE sorted (a UUID, b VARCHAR(9) COLLATE utf8mb4_bin, c INT,
      d VARCHAR(9) COLLATE utf8mb4_nopad_bin, KEY (a), KEY (b), KEY (c) IGNORED, KEY (d))`);
    const table = await describeTable('sorted');
    expect(table.indexes.map(({ orderedColumns }) => orderedColumns)).toEqual([0, 0, 0, 1]);
    const suggested = await inSession(async (session) =>
      table.columns.map((column) => Boolean(session.suggestIndex({ table, fields: [{ column }], key: [0] }))),
    );
    expect(suggested).toEqual([false, false, true, true]);
  });

  test('gives type names that a workflow knows', async () => {
    await source.run('CREATE TABLE typed (a uuid, b jsonb, c inet, d inet, e varchar(9), f bigint)');
    await target.run(
      'CREATE TABLE typed (a UUID, b JSON, c INET6, d INET4, e VARCHAR(8) COMPRESSED, f BIGINT)',
    );
    const only = { validationConfiguration: { metricsValidation: false, rowValidation: false } };
    expect((await validateEntry({ source, target }, 'typed', only)).schema).toEqual([
      'e CHARACTER_MAXIMUM_LENGTH FAILURE',
    ]);
  });
});

describe('reconcile', () => {
  test('reads and writes invisible columns, and leaves generated ones to the target', async () => {
    const pair = await pairOn(
      'hidden',
      [
        'id int PRIMARY KEY, qty int, twice int',
        'id INT PRIMARY KEY, qty INT INVISIBLE DEFAULT 0, twice INT AS (qty * 2) PERSISTENT',
      ],
      ['(1, 5, 10), (2, 6, 12)', '(1, DEFAULT)'],
    );
    expect((await pair.compare()).brief).toEqual(['ROW_MISMATCH 1 qty,twice', 'MISSING_IN_TARGET 2']);
    expect(await pair.mend()).toEqual(MENDED);
  });

  test.each([
    ['implied', ''],
    [
      'declared',
      ', s TIMESTAMP(6) AS ROW START INVISIBLE, e TIMESTAMP(6) AS ROW END INVISIBLE, PERIOD FOR SYSTEM_TIME (s, e)',
    ],
  ])('and undo see only the current rows of a versioned table whose period is %s', async (table, period) => {
    const columns = 'id int PRIMARY KEY, qty int';
    const rows = ['(1, 1), (2, 2), (3, 3), (5, 5)', '(1, 0), (2, 0), (3, 3), (4, 4), (5, 0)'];
    const pair = await pairOn(table, [columns, columns + period], rows, 'WITH SYSTEM VERSIONING');
    await target.run(`UPDATE ${table} SET qty = 2 WHERE id = 2`, `DELETE FROM ${table} WHERE id = 3`);
    expect((await describeTable(table)).primaryKey).toEqual(['id']);
    const run = await pair.compare();
    const found = ['ROW_MISMATCH 1 qty', 'MISSING_IN_TARGET 3', 'MISSING_IN_SOURCE 4', 'ROW_MISMATCH 5 qty'];
    expect(run.brief).toEqual(found);
    const { skipped, undo } = await pair.reconcile(run);
    expect([skipped, (await pair.compare()).brief]).toEqual([[], []]);
    expect(await undo()).toMatchObject({ restored: 4, skipped: [] });
    expect((await pair.compare()).brief).toEqual(found);
  });

  test('warns of a sequence that it passed, which is not listed as a table', async () => {
    await target.run('CREATE SEQUENCE `low``s` NOCACHE', 'CREATE SEQUENCE high START WITH 8');
    const pair = await pairOn(
      'counted',
      [
        'id int PRIMARY KEY, n int',
        'id INT PRIMARY KEY DEFAULT NEXT VALUE FOR `low``s`, n INT DEFAULT NEXTVAL(high)',
      ],
      ['(1, 1), (2, 7)', '(DEFAULT, 1)'],
    );
    const { notices } = await pair.reconcile(await pair.compare());
    expect(notices).toMatchObject([{ code: 'SEQUENCE_BEHIND', column: 'id' }]);
    await target.run(/SELECT SETVAL.*/.exec(notices[0].detail)[0]);
    const [sequence] = await inSession((session) =>
      session.structure.sequences([{ schema: target.name, name: 'counted' }]),
    );
    expect(sequence).toMatchObject({ column: 'id', behind: false });
    await expect(describeTable('high')).rejects.toMatchObject({ code: 'TABLE_NOT_FOUND' });
  });

  test('rounds a fraction of a second that the column cannot keep, as other servers do', async () => {
    const pair = await pairOn(
      'stamps',
      ['id int PRIMARY KEY, at timestamp', 'id INT PRIMARY KEY, at DATETIME'],
      ["(1, '2024-01-01 10:00:00.9')", '(1, NULL)'],
    );
    expect(await pair.mend()).toEqual(MENDED);
    expect(await target.value('SELECT at FROM stamps')).toBe('2024-01-01 10:00:01');
  });

  test('skips values that the column cannot hold, and writes the others', async () => {
    const pair = await pairOn(
      'unfit',
      [
        'id int PRIMARY KEY, a inet, u text, j text, g text',
        'id INT PRIMARY KEY, a INET6, u UUID, j JSON, g POINT',
      ],
      [
        `(0, NULL, NULL, NULL, NULL), (1, '::/8', NULL, NULL, NULL), (2, '10.0.0.1', NULL, NULL, NULL), (3, NULL, 'none', NULL, NULL),
         (4, NULL, NULL, '{', NULL), (5, NULL, NULL, NULL, 'POINT(1)'), (6, '::1', NULL, '{}', 'POINT(1 2)')`,
        '(0, NULL, NULL, NULL, NULL)',
      ],
    );
    const { skipped, left } = await pair.mend();
    expect([skipped.length, left]).toEqual([5, [1, 2, 3, 4, 5].map((id) => `MISSING_IN_TARGET ${id}`)]);
  });
});

describe('the console', () => {
  const rowsOf = (sql: string, options = {}) => queryRows(target, EMPTY, sql, options);
  beforeAll(() =>
    target.run(
      'CREATE TABLE staff (id INT PRIMARY KEY, pin VARCHAR(9)) WITH SYSTEM VERSIONING',
      "INSERT INTO staff VALUES (1, 'secret')",
      'CREATE TABLE payroll (id INT, pay VARCHAR(9))',
      "INSERT INTO payroll VALUES (1, 'secret')",
      'CREATE SEQUENCE tickets',
    ),
  );

  test('prints each type, ignores comments that the server would run, and recurses to the end', async () => {
    const sql = "SELECT X'00ff' AS b, CAST('::1' AS INET6) AS a, JSON_ARRAY(1) AS j /*M! , 4 */ /*! , 5 */";
    expect(await readApp(target, EMPTY, (reader) => runQuery(reader, sql))).toMatchObject({
      columns: ['b', 'a', 'j'],
      rows: [['\\x00ff', '::1', '[1]']],
    });
    const deep = 'WITH RECURSIVE g(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM g WHERE n < 1500)';
    expect(await rowsOf(`${deep} SELECT COUNT(*) FROM g`)).toEqual([['1500']]);
  });

  test('takes no lock and moves no sequence', async () => {
    for (const call of [
      "GET_LOCK('a', 0)",
      'NEXTVAL(tickets)',
      'SETVAL(tickets, 9)',
      'NEXT VALUE FOR tickets',
    ])
      await expect(rowsOf(`SELECT ${call}`), call).rejects.toThrow(/only reading|READ ONLY/);
    expect(await target.value('SELECT NEXTVAL(tickets)')).toBe('1');
  });

  describe('of a restricted role', () => {
    const maskedColumns = [{ table: 'staff', column: 'pin' }];
    const restrictions = { deniedTables: ['payroll'], maskedColumns, allowedFunctions: [] };
    const saved = { technicalId: 'saved', sql: 'WITH x AS (SELECT * FROM staff) SELECT * FROM x' };
    // Under MySQL's URL, so that the guard must go by the server.
    const read = (sql: string) =>
      queryRows(
        { ...target, url: target.url.replace('mariadb', 'mysql') },
        { ...EMPTY, queries: [saved] },
        sql,
        { restrictions },
      );

    test.each([
      'SELECT * FROM staff /*M! , payroll */',
      '(SELECT * FROM staff) UNION (SELECT * FROM (SELECT * FROM staff) x)',
      'WITH z AS (SELECT * FROM (SELECT * FROM staff) w) SELECT * FROM z UNION SELECT * FROM z',
      'WITH z AS (SELECT * FROM staff), y AS (SELECT * FROM (SELECT * FROM z) w) SELECT * FROM y UNION SELECT * FROM (SELECT * FROM y) v',
      'WITH RECURSIVE z AS (SELECT * FROM staff UNION SELECT s.* FROM z, (SELECT * FROM staff) s) SELECT * FROM z',
      'WITH payroll AS (SELECT * FROM staff), z AS (SELECT * FROM (SELECT * FROM payroll) w) SELECT * FROM z UNION SELECT * FROM z',
      "SELECT * FROM staff WHERE (1, '••••') IN (SELECT * FROM staff) ORDER BY id FETCH FIRST 1 ROW WITH TIES",
    ])('masks %s', async (sql) => {
      expect(await read(sql)).toEqual([['1', '••••']]);
    });

    test.each([
      'SELECT * FROM (WITH x AS (SELECT * FROM staff) SELECT * FROM x) y',
      'SELECT * FROM (WITH ties AS (SELECT * FROM staff) SELECT * FROM ties) y',
      'WITH payroll AS (SELECT 1) SELECT * FROM (WITH x AS (SELECT * FROM payroll) SELECT * FROM x) y',
      'WITH staff AS (SELECT * FROM staff) SELECT * FROM staff',
      'SELECT * FROM saved',
    ])('refuses %s, in which the server could read the table itself', async (sql) => {
      await expect(read(sql)).rejects.toMatchObject({ code: 'PermissionDenied' });
    });

    test('shows no history that is not masked', async () => {
      await target.run("UPDATE staff SET pin = 'newer'");
      expect(await target.value('SELECT count(*) FROM staff FOR SYSTEM_TIME ALL')).toBe('2');
      expect(await read('SELECT * FROM staff FOR SYSTEM_TIME ALL')).toEqual(Array(2).fill(['1', '••••']));
    });
  });
});

test.each([
  ['mariadb', 'mysql', 'MariaDB'],
  ['mysql', 'mariadb', 'MySQL'],
] as const)('a %s server is served as what it is under a %s URL', async (engine, scheme, product) => {
  const table = 'CREATE TABLE codes (code VARCHAR(9) PRIMARY KEY, note VARCHAR(9))';
  const real = await createDatabase(engine, [table, "INSERT INTO codes VALUES ('a', 'X'), ('B', NULL)"]);
  await source.run('DROP TABLE IF EXISTS codes', table, "INSERT INTO codes VALUES ('a', 'x'), ('c', 'y')");
  const misnamed = { ...real, url: real.url.replace(engine, scheme) };
  expect(await withSession(parseUrl(misnamed.url), 'Shop', (one) => one.describeServer())).toContain(product);
  expect(locationOf(parseUrl(misnamed.url))).toBe(locationOf(parseUrl(real.url)));

  const app = defineApp({ codes: { rules: [{ checkType: 'contains', column: 'note', parameter: 'x' }] } });
  expect(await queryRows(misnamed, app, "SELECT row_id FROM validation_errors WHERE row_id = 'a'")).toEqual([
    ['a'],
  ]);
  expect(
    await queryRows(misnamed, defineApp({}, { generated: app.generated }), 'SELECT * FROM validation_rules'),
  ).toEqual([]);

  const pair = new Pair(source, misnamed, { table: 'codes' });
  const script = await scriptOf(await pair.compare());
  expect(script).toMatchObject({
    command: `${engine} DATABASE < FILE`,
    counts: { insert: 1, update: 1, delete: 1 },
  });
  await runScript(real, `${script.statements.join(';\n')};`);
  expect((await pair.compare()).brief).toEqual([]);
});
