import { createHash, randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { messageOf, RowproofError } from '../core/errors';
import { type Limits, limits, StoreClient } from './connection';
import { isStoreFull, isStoreOutage, storeFull } from './outage';
import { packImages } from './pack-images';
import { storeUrl } from './settings';

/** The table that Prisma's own tools keep, so that they agree with us on what was applied. */
const HISTORY = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id varchar(36) PRIMARY KEY, checksum varchar(64) NOT NULL, finished_at timestamptz, migration_name varchar(255) NOT NULL, logs text,
    rolled_back_at timestamptz, started_at timestamptz NOT NULL DEFAULT now(), applied_steps_count integer NOT NULL DEFAULT 0
  )`;

export async function connectStore(connectionString: string, within?: Limits): Promise<pg.Client> {
  if (!/^postgres(?:ql)?:\/\//.test(connectionString) || !URL.canParse(connectionString)) {
    throw new RowproofError(
      'UNAVAILABLE',
      'DATABASE_URL must be a postgresql:// URL. Unset it to use the embedded store.',
    );
  }
  const client = new StoreClient({ connectionString }, within);
  await client.connect().catch((error: unknown) => {
    throw new RowproofError(
      'UNAVAILABLE',
      `Cannot reach the store that DATABASE_URL names: ${messageOf(error) || 'the connection was refused'}.`,
    );
  });
  return client;
}

/** A connection of its own, which rolls back whatever `work` leaves open. `purpose` completes "Cannot …". */
export async function withStoreClient<T>(
  purpose: string,
  work: (client: pg.Client) => Promise<T>,
  within: Limits = limits.backup,
): Promise<T> {
  const client = await connectStore(storeUrl(), within);
  try {
    return await work(client);
  } catch (error) {
    if (isStoreFull(error)) throw storeFull();
    throw error instanceof pg.DatabaseError || isStoreOutage(error)
      ? new RowproofError('UNAVAILABLE', `Cannot ${purpose}: ${messageOf(error)}.`)
      : error;
  } finally {
    await client.end();
  }
}

export function knownMigrations(folder: string): string[] {
  return readdirSync(folder)
    .filter((name) => /^\d/.test(name))
    .sort();
}

export async function appliedMigrations(client: pg.Client): Promise<string[]> {
  const { rows } = await client.query<{ name: string }>(
    'SELECT migration_name AS name FROM _prisma_migrations ORDER BY 1',
  );
  return rows.map(({ name }) => name);
}

/** For a command that would do harm, or no good, on some other database. */
export async function requireSetUp(client: pg.Client): Promise<void> {
  const { rowCount } = await client.query(
    `SELECT WHERE to_regclass('_prisma_migrations') IS NOT NULL AND to_regclass('"Reconciliation"') IS NOT NULL`,
  );
  if (rowCount === 0)
    throw new RowproofError('UNAVAILABLE', 'This database is not a Rowproof store. Check DATABASE_URL.');
}

/** Opens a transaction under a lock, so that several processes may start at once. */
export async function beginMigrating(client: pg.Client): Promise<void> {
  await client.query(`BEGIN; SELECT pg_advisory_xact_lock(hashtext('rowproof migrations')); ${HISTORY}`);
}

/** What a migration does after its SQL, since SQL cannot. */
const STEPS: Record<string, ((client: pg.Client) => Promise<void>) | undefined> = {
  '0012_packed_images': packImages,
};

/** Applies those that are not applied yet, or only those of them that are among `wanted`. */
export async function applyMigrations(client: pg.Client, folder: string, wanted?: string[]): Promise<void> {
  const applied = await appliedMigrations(client);
  for (const name of knownMigrations(folder)) {
    if (applied.includes(name) || wanted?.includes(name) === false) continue;
    const sql = readFileSync(join(folder, name, 'migration.sql'), 'utf8');
    await client.query(sql);
    await STEPS[name]?.(client);
    await client.query(
      'INSERT INTO _prisma_migrations (id, checksum, finished_at, migration_name, applied_steps_count) VALUES ($1, $2, now(), $3, 1)',
      [randomUUID(), createHash('sha256').update(sql).digest('hex'), name],
    );
  }
}

/** Applies what is missing, all or nothing. */
export function migrate(folder: string): Promise<void> {
  return withStoreClient(
    'set the store up',
    async (client) => {
      await beginMigrating(client);
      const [applied, known] = [await appliedMigrations(client), knownMigrations(folder)];
      const foreign = applied.find((name) => !known.includes(name));
      if (foreign) {
        throw new RowproofError(
          'UNAVAILABLE',
          `The store has the migration "${foreign}", which this program does not know. It belongs to a newer Rowproof, or to another application.`,
        );
      }
      await applyMigrations(client, folder);
      await client.query('COMMIT');
    },
    limits.migration,
  );
}
