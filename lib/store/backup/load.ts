import pg from 'pg';
import { RowproofError } from '../../core/errors';
import { applyMigrations, beginMigrating, knownMigrations } from '../migrate';
import { type Header, TABLES } from './format';

const BYTES_PER_INSERT = 2 << 20;

const FOREIGN_KEYS = `
  SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS drop,
    format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) AS add
  FROM pg_constraint WHERE contype = 'f' AND connamespace = to_regnamespace(quote_ident(current_schema()))`;

const SEQUENCES = `
  SELECT format('SELECT setval(%L, max(%I)) FROM %I', pg_get_serial_sequence(quote_ident(table_name), column_name), column_name, table_name) AS advance
  FROM information_schema.columns WHERE table_schema = current_schema() AND column_default LIKE 'nextval(%'`;

export interface Loaded {
  rows: number;
  /** The tables that somebody had put beside the store's own. They are left out. */
  foreign: string[];
}

async function insertRows(
  client: pg.Client,
  tables: string[],
  lines: AsyncIterable<string>,
): Promise<Loaded> {
  const loaded: Loaded = { rows: 0, foreign: [] };
  let [table, size] = ['', 0];
  let rows: string[] = [];
  async function flush(): Promise<void> {
    if (rows.length === 0) return;
    await client.query(`INSERT INTO ${table} SELECT * FROM json_populate_recordset(NULL::${table}, $1)`, [
      `[${rows.join()}]`,
    ]);
    loaded.rows += rows.length;
    [rows, size] = [[], 0];
  }
  for await (const line of lines) {
    if (line.startsWith('[')) {
      await flush();
      const name = line.slice('["'.length, -'"]'.length);
      table = tables.includes(name) ? pg.escapeIdentifier(name) : '';
      if (table === '') loaded.foreign.push(name);
    } else if (table !== '') {
      rows.push(line);
      if ((size += line.length) > BYTES_PER_INSERT) await flush();
    }
  }
  await flush();
  return loaded;
}

/**
 * Fills an empty store in one transaction: the tables as the backup knew them, its rows, then the later migrations.
 * If it fails, the store is as empty as before.
 */
export async function loadStore(
  client: pg.Client,
  folder: string,
  { migrations, version }: Header,
  lines: AsyncIterable<string>,
): Promise<Loaded> {
  const known = knownMigrations(folder);
  const foreign = migrations.find((name) => !known.includes(name));
  if (foreign) {
    throw new RowproofError(
      'INVALID_INPUT',
      `The backup has the migration "${foreign}", which this program does not know. Restore it with Rowproof ${version} or later.`,
    );
  }
  await beginMigrating(client);
  if ((await client.query(TABLES)).rows.length > 0) {
    throw new RowproofError(
      'CONFLICT',
      'The store is not empty, so nothing was restored. Name an empty database in DATABASE_URL, or a new folder with --data-dir.',
    );
  }
  await applyMigrations(client, folder, migrations);
  const tables = (await client.query<{ name: string }>(TABLES)).rows.map(({ name }) => name);
  const keys = (await client.query<{ drop: string; add: string }>(FOREIGN_KEYS)).rows;
  for (const { drop } of keys) await client.query(drop);
  // Some migrations add a row, of which the backup has its own copy.
  for (const name of tables) await client.query(`DELETE FROM ${pg.escapeIdentifier(name)}`);
  const loaded = await insertRows(client, tables, lines);
  for (const { add } of keys) await client.query(add);
  for (const { advance } of (await client.query<{ advance: string }>(SEQUENCES)).rows)
    await client.query(advance);
  await applyMigrations(client, folder);
  await client.query('COMMIT');
  for (const { name } of (await client.query<{ name: string }>(TABLES)).rows)
    await client.query(`ANALYZE ${pg.escapeIdentifier(name)}`);
  return loaded;
}
