import { checkServerIdentity } from 'node:tls';
import pg from 'pg';
import { at } from '../../core/at';
import type { Endpoint } from '../../core/endpoint';
import { messageOf, RowproofError } from '../../core/errors';
import type { OpenOptions } from '../connector';
import { RowError } from '../row-error';
import type { Link } from '../shared/link';
import {
  codeOf,
  CONNECT_TIMEOUT_MS,
  connectionError,
  connectWithTls,
  LOCK_WAIT_SECONDS,
  lostConnection,
  type Tls,
} from '../shared/network';
import { socketRows } from '../shared/socket-rows';
import { watchForStall } from '../shared/stall';
import { BACKEND, type Backend, isIdle, terminate } from './backend';
import { dialect } from './dialect';
import { cancelQuery, processIdOf, queryRequest, RowParser, socketOf } from './wire';

export interface PostgresLink extends Link {
  /** For the catalog, whose values need no care. */
  query<T extends object>(sql: string, values?: unknown[]): Promise<pg.QueryResult<T>>;
}

/** Whatever the server's or the account's defaults, values are printed and read one way. */
export const SETTINGS = [
  "TimeZone = 'UTC'",
  "DateStyle = 'ISO, MDY'",
  'IntervalStyle = postgres',
  'extra_float_digits = 3',
  'bytea_output = hex',
  'standard_conforming_strings = on',
  'array_nulls = on',
  'xmloption = content',
  "client_encoding = 'UTF8'",
];

async function openClient(endpoint: Endpoint, tls: Tls | undefined): Promise<pg.Client> {
  const client = new pg.Client({
    host: endpoint.host,
    port: endpoint.port,
    user: endpoint.user || 'postgres',
    database: endpoint.database || endpoint.user || 'postgres',
    // As a function, an empty password does not fall back to this machine's own credentials.
    password: () => endpoint.password,
    ssl: tls
      ? {
          rejectUnauthorized: tls.verifyChain,
          ca: tls.ca,
          checkServerIdentity: (_, peer) =>
            tls.verifyName ? checkServerIdentity(endpoint.host, peer) : undefined,
        }
      : false,
    application_name: 'rowproof',
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: 30_000,
  });
  // A lost connection fails the query that meets it.
  client.on('error', () => undefined);
  try {
    await client.connect();
    return client;
  } catch (error) {
    socketOf(client).destroy();
    throw error;
  }
}

function queryError(label: string, code: string, message: string): RowproofError {
  const text = `${label}: ${message}`;
  if (/^(?:23505|23503|23001|23P01)$/.test(code)) return new RowError('constraint', text);
  if (code === '55P03') return new RowError('locked', text);
  // Bad data, other constraints, triggers, an identity column, a deadlock, a size limit.
  if (/^(?:22|23|P0|44|428C9|40P01|54000)/.test(code)) return new RowError('row', text);
  return new RowproofError(/^(?:08|57P0)/.test(code) ? 'CONNECTION_FAILED' : 'QUERY_FAILED', text);
}

export async function connect(endpoint: Endpoint, { access, label }: OpenOptions): Promise<PostgresLink> {
  const wantsOtherTls = (error: unknown): boolean =>
    /does not support SSL|no pg_hba\.conf entry/.test(messageOf(error));
  const open = (): Promise<pg.Client> =>
    connectWithTls(endpoint, (tls) => openClient(endpoint, tls), wantsOtherTls);
  const client = await open().catch((error: unknown) => {
    throw connectionError(
      label,
      endpoint,
      error,
      codeOf(error).startsWith('28') || messageOf(error).startsWith('SASL'),
    );
  });
  const readOnly = access === 'read';
  let running = 0;
  let closing: Promise<void> | undefined;
  let backend: Backend | undefined;
  let stall: RowproofError | undefined;
  let answer: RowParser | undefined;

  const close = (): Promise<void> =>
    (closing ??= (async () => {
      if (running === 0) void client.end().catch(() => undefined);
      else await (stall && backend?.pid ? terminate(open, backend) : cancelQuery(client));
      socketOf(client).destroy();
    })());

  async function query<T extends object>(sql: string, values?: unknown[]): Promise<pg.QueryResult<T>> {
    running++;
    try {
      return await client.query<T>({ text: sql, values, queryMode: values && 'extended' } as pg.QueryConfig);
    } catch (error) {
      if (!(error instanceof pg.DatabaseError)) throw stall ?? lostConnection(label, error);
      throw queryError(label, error.code ?? '', error.message);
    } finally {
      running--;
    }
  }

  const settings = [
    ...SETTINGS,
    readOnly ? 'default_transaction_read_only = on' : `lock_timeout = '${LOCK_WAIT_SECONDS}s'`,
    ...(endpoint.schema ? [`search_path = ${dialect.quote(endpoint.schema)}, public`] : []),
  ];
  async function prepare(): Promise<void> {
    watchForStall({
      label,
      socket: socketOf(client),
      isWaiting: () => running > 0 && !answer?.done && !closing,
      isIdle: async () => !backend || isIdle(open, backend),
      onStall(error) {
        stall = error;
        void close();
      },
    });
    const results = await query([...settings.map((setting) => `SET ${setting}`), BACKEND].join('; '));
    backend = at(at(results as unknown as pg.QueryResult<Backend>[], settings.length).rows, 0);
    if (backend.pid !== processIdOf(client)) backend.pid = null;
    // The server then drops the query of a worker that was killed. Not every system can check.
    if (readOnly && backend.version >= 140_000)
      await query("SET client_connection_check_interval = '1s'").catch(() => undefined);
  }
  await prepare().catch(async (error: unknown) => {
    await close();
    throw error;
  });

  return {
    query,
    close,
    execute: async (sql) => (await query(sql, [])).rowCount ?? 0,
    async *rows(sql, fields, headings) {
      running++;
      answer = new RowParser(readOnly, (code, message) => queryError(label, code, message), headings);
      try {
        yield* socketRows({
          socket: socketOf(client),
          request: queryRequest(sql, fields, readOnly),
          parser: answer,
          width: fields.length,
          lost: () => stall ?? lostConnection(label),
          abandon: close,
        });
      } finally {
        running--;
        answer = undefined;
      }
    },
  };
}
