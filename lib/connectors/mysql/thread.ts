/** A session's thread on the server, as a second connection sees it. */
import type { Connection } from 'mysql2/promise';
import { RowError } from '../row-error';
import { ANSWER_MS } from '../shared/stall';

/** Tells a server from the others behind one address. */
export const SERVER = "CONCAT(@@hostname, ':', @@port)";

export interface Thread {
  /** A second connection to the same address. */
  open(): Promise<Connection>;
  id: number;
  /** The id is then the pooler's, and says nothing to the server. */
  isPooled: boolean;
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

async function showsIdle(query: Query, thread: Thread): Promise<boolean> {
  if (thread.isPooled || !(await isSameServer(query, thread))) return false;
  const [found] = await query(
    `SELECT COMMAND AS command, STATE AS state FROM information_schema.PROCESSLIST WHERE ID = ${thread.id} LIMIT 1`,
  );
  return !found || found.command === 'Sleep' || /(?:to|from) (?:client|net)$/.test(String(found.state));
}

export function isIdle(thread: Thread): Promise<boolean> {
  return aside(thread, (query) => showsIdle(query, thread).catch(() => false));
}

/** If the server cannot be reached, closing the socket is all that is left to do. */
export function kill(thread: Thread): Promise<void> {
  return aside(thread, async (query) => {
    if (await isSameServer(query, thread)) await query(`KILL ${thread.id}`);
  }).catch(() => undefined);
}

/** Together with the time that a second connection takes, far more than a few rows take to write. */
const PATIENCE_MS = 20;

/**
 * MySQL waits for a lock for a second at the least, and shows the wait only to an account with PROCESS. So a statement
 * that takes long is taken to be waiting, and is interrupted. Only for one whose effect is not wanted.
 */
export async function unlessWaiting<T>(thread: Thread, statement: Promise<T>): Promise<T> {
  if (thread.isPooled) return statement;
  let [ended, interrupted] = [false, false];
  let interrupting: Promise<unknown> | undefined;
  const interrupt = async (query: Query): Promise<void> => {
    interrupted = (await isSameServer(query, thread)) && !ended;
    if (interrupted) await query(`KILL QUERY ${thread.id}`);
  };
  const timer = setTimeout(() => {
    interrupting = aside(thread, interrupt).catch(() => undefined);
  }, PATIENCE_MS);
  try {
    return await statement;
  } catch (error) {
    throw interrupted ? new RowError('locked', 'The statement was waiting for a lock.') : error;
  } finally {
    ended = true;
    clearTimeout(timer);
    // Or it could strike the next statement.
    await interrupting;
  }
}
