import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { connectorFor } from '@/lib/connectors/registry';
import { scanSql } from '@/lib/connectors/shared/reads';
import { parseUrl } from '@/lib/connectors/url';
import { planKey } from '@/lib/core/plan/plan-key';
import { rowAt } from '@/lib/core/values/batch';
import { NULL, text } from '@/lib/core/values/value';
import { dropCollections } from '../support/collections';
import { dropDatabases, series, sqlEngines } from '../support/databases';
import { createSubject } from './contract-subjects';

const integer = (value) => ({ type: 'Integer', value: String(value) });
const plain = (row) => row.map(({ value }) => value ?? null);
const ODD_TABLE = 'a.b "c" `d` ?';
const ODD_COLUMNS = ['__proto__', "it's $1", 'select', 'rowproof_0'];

afterAll(() => Promise.all([dropDatabases(), dropCollections()]));

describe.each([...sqlEngines, 'mongodb'])('the %s connector', (engine) => {
  const connector = connectorFor(engine);
  const isMysqlLike = connector.family === 'mysql';
  const hasSql = connector.lexis.readFilter === undefined;
  const mark = isMysqlLike ? '`' : '"';
  const quote = (name) => mark + name.replaceAll(mark, mark + mark) + mark;
  const opened = [];
  let database;

  async function open(access = 'read', changes = {}) {
    const session = await connector.open(
      { ...parseUrl(database.url), ...changes },
      { access, label: 'Shop' },
    );
    opened.push(session);
    return session;
  }
  async function reading(name, access = 'read') {
    const session = await open(access);
    const table = await database.describe(session, name);
    const key = table.primaryKey.map((part) => table.columns.findIndex((column) => column.name === part));
    const read = { table, fields: table.columns.map((column) => ({ column })), key };
    async function scan(selection = {}, changes = {}) {
      const rows = [];
      for await (const batch of session.scan({ ...read, ...changes }, selection, 'key'))
        for (let row = 0; row < batch.rows; row++) rows.push(plain(rowAt(batch, row, read.fields)));
      return rows;
    }
    return { session, table, read, scan };
  }

  beforeAll(async () => {
    database = await createSubject(engine, [
      'CREATE TABLE stock (item varchar(20) NOT NULL, shop int NOT NULL, units int, PRIMARY KEY (shop, item))',
      "INSERT INTO stock VALUES ('b', 10, 1), ('C', 10, NULL), ('é', 9, 3), ('z', 9, 4), ('a', -1, 5)",
      'CREATE VIEW stocked AS SELECT * FROM stock WHERE units > 3',
      `CREATE TABLE ${quote(ODD_TABLE)} (${ODD_COLUMNS.map((name) => `${quote(name)} int`)}, PRIMARY KEY (${quote('select')}))`,
      `INSERT INTO ${quote(ODD_TABLE)} VALUES (1, 2, 10, 4), (5, 6, 9, 8)`,
      'CREATE TABLE parents (id int PRIMARY KEY, name varchar(9) UNIQUE)',
      'CREATE TABLE children (id int PRIMARY KEY, parent int, FOREIGN KEY (parent) REFERENCES parents (id) ON DELETE CASCADE)',
      'CREATE TABLE pets (id int PRIMARY KEY, owner varchar(9), FOREIGN KEY (owner) REFERENCES parents (name))',
      "INSERT INTO parents VALUES (1, 'one'), (2, 'two')",
      'INSERT INTO children VALUES (1, 2)',
    ]);
  });
  afterEach(() => Promise.all(opened.splice(0).map((session) => session.close())));

  it('names its server', async () => {
    expect(await (await open()).describeServer()).toMatch(new RegExp(`^${connector.label} \\d`));
  });

  it('lists tables and views', async () => {
    const tables = await (await open()).listTables();
    expect(tables).toContainEqual(expect.objectContaining({ label: 'stock', isView: false }));
    expect(tables).toContainEqual(expect.objectContaining({ label: 'stocked', isView: true }));
  });

  it('finds a table whatever the case, and suggests one when there is none', async () => {
    const session = await open();
    expect((await session.findTable('STOCK')).name).toBe('stock');
    await expect(session.findTable('stocks')).rejects.toMatchObject({
      code: 'TABLE_NOT_FOUND',
      message: expect.stringMatching(/^Shop: .*"stocks".*"stock"/),
    });
  });

  it("describes columns, and a composite key in the key's order", async () => {
    const { table } = await reading('stock');
    expect(table.primaryKey).toEqual(['shop', 'item']);
    expect(table.columns.map(({ name, type, nullable }) => [name, type.kind, nullable])).toEqual([
      ['item', 'text', false],
      ['shop', 'integer', false],
      ['units', 'integer', true],
    ]);
  });

  it('types an expression, or says that it needs SQL', async () => {
    const { session, table } = await reading('stock');
    if (!hasSql) return expect(session.describeExpression(table, 'lower(item)')).rejects.toThrow('needs SQL');
    expect((await session.describeExpression(table, 'lower(item)')).type.kind).toBe('text');
    expect((await session.describeExpression(table, 'shop + 1')).type.kind).toBe('integer');
  });

  it('reads and writes under odd names', async () => {
    const { session, table, read, scan } = await reading(ODD_TABLE, 'write');
    expect(table.columns.map(({ name }) => name)).toEqual(ODD_COLUMNS);
    await session.apply(read, [
      { kind: 'update', key: [integer(9)], values: [[table.columns[1], integer(7)]] },
    ]);
    expect((await scan()).map(String)).toEqual(['5,7,9,8', '1,2,10,4']);
  });

  it('counts a table, a view, and the rows that meet a condition', async () => {
    const { session, table } = await reading('stock');
    expect(await session.count(table)).toBe(5);
    expect(
      await session.count(
        table,
        database.condition('shop = 9 OR units IS NULL', { $or: [{ shop: 9 }, { units: null }] }),
      ),
    ).toBe(3);
    expect(await session.count((await reading('stocked')).table)).toBe(2);
  });

  it('scans numbers by value and text by bytes, within a range', async () => {
    const { scan } = await reading('stock');
    const items = async (...given) => (await scan(...given)).map(([item]) => item).join('');
    const range = { after: [integer(9), text('z')], through: [integer(10), text('C')] };
    expect(await items()).toBe('azéCb');
    expect(await items({ keys: range })).toBe('éC');
    expect(await items({ keys: { after: range.after }, limit: 1 })).toBe('é');
    expect(
      await items(
        { keys: range },
        { where: database.condition('units = 3 OR units = 1', { units: { $in: [3, 1] } }) },
      ),
    ).toBe('é');
  });

  it('keeps NULL keys out of ranges, and reads them apart', async () => {
    const { scan } = await reading('stock');
    expect(await scan({ keys: {} }, { key: [2] })).toHaveLength(4);
    expect(await scan({ keys: 'null' }, { key: [2] })).toEqual([['C', '10', null]]);
  });

  it('gives the key at a place in a range', async () => {
    const { session, read } = await reading('stock');
    const range = { after: [integer(-1), text('a')] };
    expect(plain(await session.keyAt(read, range, 2))).toEqual(['9', 'é']);
    expect(await session.keyAt(read, range, 5)).toBeUndefined();
  });

  it('looks rows up by key, and says which meet the condition', async () => {
    const { session, read } = await reading('stock');
    const keys = [
      [integer(9), text('é')],
      [integer(10), text('C')],
      [integer(9), text('b')],
      [NULL, text('a')],
    ];
    const found = [];
    const where = database.condition('units > 0', { units: { $gt: 0 } });
    for await (const some of session.lookup({ ...read, where }, keys))
      for (const { row, inScope } of some) found.push(`${row[0].value} ${inScope}`);
    expect(found.sort()).toEqual(['C false', 'é true']);
  });

  it('finds the largest value of a column', async () => {
    const { session, table } = await reading('stock');
    expect(await session.largest(table, table.columns[1])).toEqual(integer(10));
  });

  it('stays usable after a query fails', async () => {
    const { session, table } = await reading('stock');
    const where = database.condition('nothing_here = 1', { units: { $type: 'nothing_here' } });
    await expect(session.count(table, where)).rejects.toMatchObject({
      code: 'QUERY_FAILED',
      message: expect.stringMatching(/^Shop: .*nothing_here/),
    });
    expect(await session.count(table)).toBe(5);
  });

  it('commits changes together, or rolls them all back', async () => {
    await database.run(
      'CREATE TABLE notes (id int PRIMARY KEY, body text)',
      "INSERT INTO notes VALUES (1, 'a'), (2, 'b')",
    );
    const { session, table, read } = await reading('notes', 'write');
    const [id, body] = table.columns;
    const insert = {
      kind: 'insert',
      values: [
        [id, integer(3)],
        [body, text("'\\ $1 ?")],
      ],
    };
    const changes = [
      insert,
      { kind: 'update', key: [integer(1)], values: [[body, NULL]] },
      { kind: 'delete', key: [integer(2)] },
    ];
    const attempt = (...more) => session.transaction(() => session.apply(read, [...changes, ...more]));
    const stored = () => database.stored('notes');

    await expect(attempt(insert)).rejects.toMatchObject({ fault: 'constraint' });
    await expect(attempt({ kind: 'delete', key: [integer(99)] })).rejects.toMatchObject({ fault: 'row' });
    expect(await stored()).toEqual([
      ['1', 'a'],
      ['2', 'b'],
    ]);
    await attempt();
    expect(await stored()).toEqual([
      ['1', null],
      ['3', "'\\ $1 ?"],
    ]);
    expect(session.render(read, changes).map(database.verbOf)).toEqual(['INSERT', 'UPDATE', 'DELETE']);
  });

  it('refuses writes on a read session', async () => {
    const { session, read } = await reading('children');
    const remove = () => session.apply(read, [{ kind: 'delete', key: [integer(1)] }]);
    await expect(remove()).rejects.toThrow(/read.?only/i);
    await expect(session.transaction(remove)).rejects.toThrow(/read.?only/i);
    expect(await database.stored('children')).toHaveLength(1);
  });

  it('fails every call once it is closed', async () => {
    const { session, table } = await reading('stock');
    await Promise.all([session.close(), session.close()]);
    await expect(session.count(table)).rejects.toMatchObject({ code: 'CONNECTION_FAILED' });
    await expect(session.listTables()).rejects.toMatchObject({ code: 'CONNECTION_FAILED' });
  });

  if (hasSql) {
    it('knows what refers to a table, and to which rows', async () => {
      const { session, table, read } = await reading('parents');
      const references = (await session.reach(table)).references.sort((a, b) => b.cascades - a.cascades);
      expect(references).toMatchObject([
        { from: { name: 'children' }, columns: ['parent'], referencedColumns: ['id'], cascades: true },
        { from: { name: 'pets' }, columns: ['owner'], referencedColumns: ['name'], cascades: false },
      ]);
      expect(await session.referredKeys(read, [[integer(1)], [integer(2)]], references[0])).toEqual([
        [integer(2)],
      ]);
    });

    it('writes and reads a cell larger than a network packet', async () => {
      await database.run(
        `CREATE TABLE large (id int PRIMARY KEY, body ${isMysqlLike ? 'longtext' : 'text'}, tail int)`,
      );
      const { session, table, read, scan } = await reading('large', 'write');
      // The first row fills one MySQL packet exactly, so an empty packet follows it.
      const bodies = [2 ** 24 - 9, 17_000_000].map((length) => ''.padEnd(length, 'abcdefg'));
      for (const [id, body] of bodies.entries()) {
        const row = [integer(id), text(body), integer(7)];
        await session.apply(read, [
          { kind: 'insert', values: table.columns.map((column, at) => [column, row[at]]) },
        ]);
      }
      expect((await scan()).map(([id, body, tail]) => [body === bodies[id], tail])).toEqual([
        [true, '7'],
        [true, '7'],
      ]);
    });

    it.each([
      ['a text key', ['k'], { mysql: 'varchar(40)', postgresql: 'text', sqlite: 'text COLLATE NOCASE' }],
      [
        'a composite key',
        ['n', 'k'],
        { mysql: 'char(9) CHARACTER SET latin1', postgresql: 'char(9)', sqlite: 'text COLLATE NOCASE' },
      ],
    ])('suggests an index for %s, and then reads by it', async (_, key, types) => {
      const name = `words_${key.length}`;
      // MariaDB has no index on an expression, so only a column in byte order can be served.
      const [type, constraint] =
        engine === 'mariadb'
          ? ['varchar(40) COLLATE utf8mb4_nopad_bin', '']
          : [types[engine], `, PRIMARY KEY (${key})`];
      await database.run(
        `CREATE TABLE ${name} (k ${type} NOT NULL, n int NOT NULL, v int${constraint})`,
        `INSERT INTO ${name} ${series(engine, 5000, "concat('w', n), n % 3, n")}`,
      );
      const orderOf = ({ table, read }) => {
        const columns = read.key.map((at) => ({ source: table.columns[at], target: table.columns[at] }));
        const side = { table, zone: 'UTC', traits: {} };
        return planKey(columns, { source: side, target: side }).order.source;
      };
      const keyed = async () => {
        const found = await reading(name);
        return { ...found, read: { ...found.read, key: key.map((part) => ['k', 'n'].indexOf(part)) } };
      };
      const before = await keyed();
      expect(orderOf(before)).toBe('database');
      await database.run(
        before.session.suggestIndex(before.read),
        `ANALYZE ${isMysqlLike ? 'TABLE' : ''} ${name}`,
      );
      const after = await keyed();
      expect(orderOf(after)).toBe('index');

      const { dialect } = await import(`../../lib/connectors/${engine}/dialect.ts`);
      const bound = (word) => key.map((part) => (part === 'k' ? text(word) : integer(1)));
      const sql = scanSql(
        dialect,
        after.read,
        { keys: { after: bound('w200'), through: bound('w201') }, limit: 5 },
        'key',
      );
      const explain = { mysql: 'EXPLAIN FORMAT=TREE', sqlite: 'EXPLAIN QUERY PLAN' }[engine] ?? 'EXPLAIN';
      const explained = String(await database.rows(`${explain} ${sql}`));
      expect(explained).toMatch(
        new RegExp(
          `(?:range scan on \\S+ using|Index Scan using|SEARCH .* INDEX|,range,\\w+)[ ,]${name}_key_order`,
        ),
      );
      expect(explained).not.toMatch(/Sort|filesort|B-TREE/);
    });

    it('names a database that does not exist', async () => {
      await expect(
        open('read', { database: `${parseUrl(database.url).database}_absent` }),
      ).rejects.toMatchObject({
        code: 'CONNECTION_FAILED',
        message: expect.stringMatching(/^Shop: .*_absent/),
      });
    });
  } else {
    it('writes and reads a document near the limit of its size, and refuses a larger one', async () => {
      await database.run('CREATE TABLE large (id int PRIMARY KEY, body text)');
      const { session, table, read, scan } = await reading('large', 'write');
      const insert = (id, length) => {
        const row = [integer(id), text('x'.repeat(length))];
        return session.apply(read, [
          { kind: 'insert', values: table.columns.map((column, at) => [column, row[at]]) },
        ]);
      };
      await insert(1, 16_000_000);
      await expect(insert(2, 17_000_000)).rejects.toMatchObject({ fault: 'row' });
      expect((await scan()).map(([, body]) => body.length)).toEqual([16_000_000]);
    });

    it('suggests an index in byte order, and then reads by it', async () => {
      const orderOf = ({ table }) => {
        const side = { table, zone: 'UTC', traits: {} };
        const key = [1, 0].map((at) => ({ source: table.columns[at], target: table.columns[at] }));
        return planKey(key, { source: side, target: side }).order.source;
      };
      const before = await reading('stock');
      expect(orderOf(before)).toBe('database');
      const [, given] = /^db\.getCollection\("stock"\)\.createIndex\((.*)\)$/.exec(
        before.session.suggestIndex(before.read),
      );
      const stock = database.db.collection('stock');
      await stock.createIndex(...JSON.parse(`[${given}]`));
      const after = await reading('stock');
      expect(orderOf(after)).toBe('index');
      await after.scan({ keys: { after: [integer(9), text('z')], through: [integer(10), text('C')] } });
      const [{ accesses }] = await stock
        .aggregate([{ $indexStats: {} }, { $match: { name: 'stock_key_order' } }])
        .toArray();
      expect(accesses.ops).toBeGreaterThan(0);
    });
  }

  if (connector.digests) {
    it('hashes a range, so that only a change inside it shows', async () => {
      await database.run(
        'CREATE TABLE hashed (id int PRIMARY KEY, v int)',
        'INSERT INTO hashed VALUES (1, 1), (2, 1), (3, 1)',
      );
      const { session, read } = await reading('hashed');
      const fields = [0, 1].map((index) => ({ index, digits: null }));
      const digest = (keys) => session.digest(read, fields, { keys });
      const [low, high] = [{ through: [integer(2)] }, { after: [integer(2)] }];
      const before = [await digest(low), await digest(high)];
      await database.run('UPDATE hashed SET v = NULL WHERE id = 3');
      expect(before.map(({ rows }) => rows)).toEqual([2, 1]);
      expect(await digest(low)).toEqual(before[0]);
      expect((await digest(high)).hash).not.toBe(before[1].hash);
      expect((await session.digest({ ...read, key: [1] }, fields, {})).hash).toBeNull();
    });
  }
});
