/** A session's process on the server, as a second connection sees it. */
import pg from 'pg';
import { CONNECT_TIMEOUT_MS } from '../shared/network';
import type { Sign } from '../shared/stall';
import { socketOf } from './wire';

const STARTED = 'extract(epoch FROM pg_postmaster_start_time())::text';

export interface Backend {
  pid: number;
  /** When the server started, which tells it from the others behind one address. */
  server: string;
  version: number;
}

export const BACKEND = `SELECT pg_backend_pid() AS pid, ${STARTED} AS server, current_setting('server_version_num')::int AS version`;

type Open = () => Promise<pg.Client>;

async function rowsAside<T extends object>(open: Open, text: string, backend: Backend): Promise<T[]> {
  const client = await open();
  const query = { text, values: [backend.pid, backend.server], query_timeout: CONNECT_TIMEOUT_MS };
  try {
    return (await client.query<T>(query)).rows;
  } finally {
    void client.end().catch(() => undefined);
    socketOf(client).destroy();
  }
}

export function signOf(open: Open, backend: Backend): Promise<Sign> {
  const idle = `SELECT WHERE ${STARTED} = $2 AND NOT EXISTS (
    SELECT FROM pg_stat_activity WHERE pid = $1 AND COALESCE(wait_event, '') NOT IN ('ClientRead', 'ClientWrite'))`;
  return rowsAside(open, idle, backend).then(
    (rows) => (rows.length > 0 ? 'idle' : 'working'),
    (error: unknown) => (error instanceof pg.DatabaseError ? 'working' : 'unreachable'),
  );
}

/** For a session that cannot be told to go. It may hold locks. */
export async function terminate(open: Open, backend: Backend): Promise<void> {
  const text = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid = $1 AND ${STARTED} = $2 AND application_name = 'rowproof'`;
  await rowsAside(open, text, backend).catch(() => undefined);
}
