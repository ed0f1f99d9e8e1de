import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { createConnection } from 'mysql2/promise';
import pg from 'pg';
import { LINGUISTIC_LOCALE } from '../../scripts/servers/programs';

export type Engine = 'mysql' | 'postgresql' | 'sqlite';
export const engines: Engine[] = ['mysql', 'postgresql', 'sqlite'];

/** An empty database of its own, with an administrator's connection that does not go through Rowproof. */
export interface TestDatabase {
  engine: Engine;
  name: string;
  url: string;
  run(...statements: string[]): Promise<void>;
  /** Rows as arrays of text. */
  rows(sql: string): Promise<(string | null)[][]>;
  value(sql: string): Promise<string | null>;
  drop(): Promise<void>;
}

export function serverUrl(engine: Engine) {
  const url = process.env[engine === 'mysql' ? 'ROWPROOF_TEST_MYSQL_URL' : 'ROWPROOF_TEST_POSTGRES_URL'];
  if (!url) throw new Error(`No ${engine} server was started for this test`);
  return url;
}

const drivers = {
  async mysql(name: string) {
    const connection = await createConnection({
      uri: serverUrl('mysql'),
      allowPublicKeyRetrieval: true,
      rowsAsArray: true,
      typeCast: (field) => field.string('utf8'),
    });
    await connection.query(`CREATE DATABASE ${name} CHARACTER SET utf8mb4`);
    await connection.query(`USE ${name}`);
    await connection.query("SET NAMES utf8mb4, time_zone = '+00:00', cte_max_recursion_depth = 10000000");
    return {
      url: `${serverUrl('mysql')}/${name}`,
      rows: async (sql: string) => (await connection.query(sql))[0],
      drop: () => connection.query(`DROP DATABASE ${name}`).finally(() => connection.end()),
    };
  },

  async postgresql(name: string, settings: string) {
    const administer = async (sql: string) => {
      const admin = new pg.Client(`${serverUrl('postgresql')}/postgres`);
      await admin.connect();
      await admin.query(sql).finally(() => admin.end());
    };
    await administer(`CREATE DATABASE ${name} TEMPLATE template0 ${settings}`);
    const url = `${serverUrl('postgresql')}/${name}`;
    const client = new pg.Client({
      connectionString: url,
      types: { getTypeParser: () => (text: string) => text },
    });
    await client.connect();
    await client.query("SET TimeZone = 'UTC'; SET client_encoding = 'UTF8'");
    return {
      url,
      rows: async (text: string) => (await client.query({ text, rowMode: 'array' })).rows,
      drop: () => client.end().then(() => administer(`DROP DATABASE ${name} WITH (FORCE)`)),
    };
  },

  async sqlite(name: string, _: string, folder?: string) {
    const home = folder ?? mkdtempSync(join(tmpdir(), 'rowproof-test-'));
    const path = join(home, `${name}.db`);
    const database = new Sqlite(path);
    database.pragma('synchronous = OFF');
    return {
      url: `sqlite:${path}`,
      async rows(sql: string) {
        const statement = database.prepare(sql).safeIntegers();
        if (!statement.reader) return statement.run();
        return statement
          .raw()
          .all()
          .map((row) => row.map((cell) => (cell === null ? null : String(cell))));
      },
      async drop() {
        database.close();
        rmSync(folder ? path : home, { recursive: true });
      },
    };
  },
};

const created: TestDatabase[] = [];

/** PostgreSQL databases get a linguistic collation unless `settings` says otherwise, since that is the harder case. */
export async function createDatabase(
  engine: Engine,
  statements: string[] = [],
  { settings = `ENCODING 'UTF8' LOCALE '${LINGUISTIC_LOCALE}'`, folder = undefined } = {},
) {
  const name = `t_${randomBytes(6).toString('hex')}`;
  const driver = await drivers[engine](name, settings, folder);
  const database: TestDatabase = {
    engine,
    name,
    ...driver,
    async run(...sqls) {
      for (const sql of sqls) await driver.rows(sql);
    },
    value: async (sql) => (await driver.rows(sql))[0][0],
  };
  created.push(database);
  await database.run(...statements);
  return database;
}

export async function dropDatabases() {
  for (const database of created.splice(0).reverse()) await database.drop();
}

/** `SELECT <columns>` for each `n` from 1 to `count`, in any of the engines. */
export function series(engine: Engine, count: number, columns: string) {
  if (engine === 'postgresql') return `SELECT ${columns} FROM generate_series(1, ${count}) g(n)`;
  return `WITH RECURSIVE g(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM g WHERE n < ${count}) SELECT ${columns} FROM g`;
}
