import pg from 'pg';
import { appliedMigrations } from '../migrate';
import { FORMAT, type Header, TABLES } from './format';

const BYTES_PER_FETCH = 4 << 20;
const MOST_ROWS_PER_FETCH = { plain: 1000, bulky: 8 };
/** Its rows speak of processes, which a restored store does not have. */
const LEFT_OUT = ['Worker'];

/** The lines of a backup, all from one moment. `onRows` counts what has been read. */
export async function* dumpStore(
  client: pg.Client,
  about: Pick<Header, 'version' | 'secret'>,
  onRows: (count: number) => void,
): AsyncGenerator<string> {
  await client.query('BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY');
  const migrations = await appliedMigrations(client);
  const header: Header = {
    rowproofBackup: FORMAT,
    createdAt: new Date().toISOString(),
    migrations,
    ...about,
  };
  yield `${JSON.stringify(header)}\n`;

  const tables = await client.query<{ name: string; bulky: boolean }>(TABLES);
  for (const { name, bulky } of tables.rows.filter((table) => !LEFT_OUT.includes(table.name))) {
    yield `${JSON.stringify([name])}\n`;
    await client.query(
      `DECLARE dumped CURSOR FOR SELECT row_to_json(t.*)::text AS line FROM ${pg.escapeIdentifier(name)} t`,
    );
    for (let count = 1; ;) {
      const { rows } = await client.query<{ line: string }>(`FETCH ${count} FROM dumped`);
      if (rows.length === 0) break;
      const lines = rows.map(({ line }) => `${line}\n`).join('');
      onRows(rows.length);
      yield lines;
      const fitting = Math.ceil((rows.length * BYTES_PER_FETCH) / lines.length);
      count = Math.min(fitting, count * 4, MOST_ROWS_PER_FETCH[bulky ? 'bulky' : 'plain']);
    }
    await client.query('CLOSE dumped');
  }
  await client.query('COMMIT');
}
