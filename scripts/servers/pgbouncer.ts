import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { NOBODY } from './postgres';
import { isRoot, pgbouncerInstallation } from './programs';
import { createScratch, freePort } from './scratch';

export interface Pooler {
  /** The same URL, through the pooler. Any other database of that server is reached by its name. */
  url: string;
  stop(): Promise<void>;
}

/**
 * PgBouncer in transaction mode, in front of the server and for the account of a PostgreSQL URL. Each database gets
 * at most `backends` server connections. `settings` are further lines of its `[pgbouncer]` section. The caller stops it.
 */
export async function startPgbouncer(url: string, backends = 2, settings: string[] = []): Promise<Pooler> {
  const { program, env } = pgbouncerInstallation();
  const server = new URL(url);
  const [user, password] = [server.username, server.password].map(decodeURIComponent);
  const scratch = createScratch();
  const [configuration, users] = [join(scratch.folder, 'pgbouncer.ini'), join(scratch.folder, 'users.txt')];
  const port = await freePort();
  const lines = [
    '[databases]',
    `* = host=${server.hostname} port=${server.port || 5432}`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${port}`,
    'unix_socket_dir =',
    'auth_type = scram-sha-256',
    `auth_file = ${users}`,
    `admin_users = ${user}`,
    'pool_mode = transaction',
    `default_pool_size = ${backends}`,
    'max_client_conn = 400',
    ...settings,
  ];
  writeFileSync(configuration, `${lines.join('\n')}\n`, { mode: 0o644 });
  writeFileSync(users, `"${user}" "${password}"\n`, { mode: 0o644 });
  const pooled = Object.assign(new URL(url), { hostname: '127.0.0.1', port });
  try {
    await scratch.launch({
      program,
      flags: [configuration],
      options: { env, ...(isRoot ? { uid: NOBODY, gid: NOBODY } : {}) },
      async probe() {
        const client = new pg.Client({ host: '127.0.0.1', port, user, password, database: 'pgbouncer' });
        await client.connect();
        await client.end();
      },
    });
  } catch (error) {
    await scratch.stop();
    throw error;
  }
  return { url: String(pooled), stop: () => scratch.stop() };
}
