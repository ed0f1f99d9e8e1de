/** A session's thread on the server, as a second connection sees it. */
import type { Connection } from 'mysql2/promise';
import type { Sign } from '../shared/stall';

const ANSWER_MS = 3000;

/** Tells a server from the others behind one address. */
export const SERVER = "CONCAT(@@hostname, ':', @@port)";

export interface Thread {
  /** A second connection to the same address. */
  open(): Promise<Connection>;
  id: number;
  server: string;
  /** By `performance.now`. */
  openedAt: number;
}

type Query = (sql: string) => Promise<Record<string, unknown>[]>;

async function aside<T>(thread: Thread, work: (query: Query) => Promise<T>): Promise<T> {
  const connection = await thread.open();
  const query: Query = async (sql) => (await connection.query({ sql, timeout: ANSWER_MS }))[0] as never;
  return work(query).finally(() => connection.destroy());
}

/** Another server, or this one after a restart, may have given the thread's number to a stranger. */
async function isSameServer(query: Query, { server, openedAt }: Thread): Promise<boolean> {
  const age = (performance.now() - openedAt) / 1000;
  const [named] = await query(`SELECT ${SERVER} AS server LIMIT 1`);
  const [uptime] = await query("SHOW GLOBAL STATUS LIKE 'Uptime'");
  return named?.server === server && !(Number(uptime?.Value) + 1 < age);
}

export function signOf(thread: Thread): Promise<Sign> {
  return aside<Sign>(thread, async (query) => {
    if (!(await isSameServer(query, thread))) return 'working';
    const [found] = await query(
      `SELECT COMMAND AS command, STATE AS state FROM information_schema.PROCESSLIST WHERE ID = ${thread.id} LIMIT 1`,
    );
    const waitsForUs = found?.command === 'Sleep' || /(?:to|from) (?:client|net)$/.test(String(found?.state));
    return !found || waitsForUs ? 'idle' : 'working';
  }).catch((error: { errno?: number }) => (Number(error.errno) > 0 ? 'working' : 'unreachable'));
}

/** If the server cannot be reached, closing the socket is all that is left to do. */
export function kill(thread: Thread): Promise<void> {
  return aside(thread, async (query) => {
    if (await isSameServer(query, thread)) await query(`KILL ${thread.id}`);
  }).catch(() => undefined);
}
