import { createHash, randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { messageOf, RowproofError } from '../core/errors';
import { storeUrl } from './settings';

/** The table that Prisma's own tools keep, so that they agree with us on what was applied. */
const HISTORY = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id varchar(36) PRIMARY KEY, checksum varchar(64) NOT NULL, finished_at timestamptz, migration_name varchar(255) NOT NULL, logs text,
    rolled_back_at timestamptz, started_at timestamptz NOT NULL DEFAULT now(), applied_steps_count integer NOT NULL DEFAULT 0
  )`;

/** Applies what is missing, in one transaction and under a lock, so several processes may start at once. */
export async function migrate(folder: string): Promise<void> {
  const connectionString = storeUrl();
  if (!/^postgres(?:ql)?:\/\//.test(connectionString) || !URL.canParse(connectionString)) {
    throw new RowproofError(
      'UNAVAILABLE',
      'DATABASE_URL must be a postgresql:// URL. Unset it to use the embedded store.',
    );
  }
  const client = new pg.Client({ connectionString, connectionTimeoutMillis: 10_000 });
  await client.connect().catch((error: unknown) => {
    throw new RowproofError(
      'UNAVAILABLE',
      `Cannot reach the store that DATABASE_URL names: ${messageOf(error) || 'the connection was refused'}.`,
    );
  });
  try {
    await client.query(`BEGIN; SELECT pg_advisory_xact_lock(hashtext('rowproof migrations')); ${HISTORY}`);
    const applied = (
      await client.query<{ migration_name: string }>('SELECT migration_name FROM _prisma_migrations')
    ).rows.map((row) => row.migration_name);
    const known = readdirSync(folder)
      .filter((name) => /^\d/.test(name))
      .sort();
    const foreign = applied.find((name) => !known.includes(name));
    if (foreign) {
      throw new RowproofError(
        'UNAVAILABLE',
        `The store has the migration "${foreign}", which this program does not know. It belongs to a newer Rowproof, or to another application.`,
      );
    }
    for (const name of known.filter((one) => !applied.includes(one))) {
      const sql = readFileSync(join(folder, name, 'migration.sql'), 'utf8');
      await client.query(sql);
      await client.query(
        'INSERT INTO _prisma_migrations (id, checksum, finished_at, migration_name, applied_steps_count) VALUES ($1, $2, now(), $3, 1)',
        [randomUUID(), createHash('sha256').update(sql).digest('hex'), name],
      );
    }
    await client.query('COMMIT');
  } catch (error) {
    throw error instanceof pg.DatabaseError
      ? new RowproofError('UNAVAILABLE', `Cannot set the store up: ${error.message}.`)
      : error;
  } finally {
    await client.end();
  }
}
