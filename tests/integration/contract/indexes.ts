import { expect, it } from 'vitest';
import { scanSql } from '@/lib/connectors/shared/reads';
import { planKey } from '@/lib/core/plan/choose-key';
import { text } from '@/lib/core/values/value';
import { series } from '../../support/databases';
import { integer } from './reading';

export function sqlIndexes({ connector, database, reading }) {
  const [engine, isMysqlLike] = [connector.id, connector.family === 'mysql'];

  it('lists a table that was made or dropped while the session is open', async () => {
    const { session } = await reading('stock');
    const names = async () => (await session.listTables()).map(({ name }) => name);
    const before = await names();
    await database.run('CREATE TABLE latecomer (id int)');
    expect(await names()).toContain('latecomer');
    await database.run('DROP TABLE latecomer');
    expect(await names()).toEqual(before);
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

    const { dialect } = await import(`../../../lib/connectors/${engine}/dialect.ts`);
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
}

export function documentIndexes({ database, reading }) {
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
