import {
  type ClientSession,
  type Db,
  type MongoClient,
  MongoError,
  MongoNetworkError,
  MongoParseError,
  MongoServerError,
  MongoServerSelectionError,
  MongoSystemError,
  BSON,
  type Document,
} from 'mongodb';
import type { Endpoint } from '../../core/endpoint';
import { messageOf, RowproofError } from '../../core/errors';
import type { OpenOptions } from '../connector';
import { codeOf, CONNECT_TIMEOUT_MS, connectionError, lostConnection } from '../shared/network';
import { type Tls, tlsOpener } from '../shared/tls';
import { createClient } from './client';
import { DRIVER_PARAMETERS } from './parameters';

const AUTHENTICATION_FAILED = 18;
const UNAUTHORIZED = 13;
/** A server that does not answer the request to stop is not waited for. */
const STOP_MS = 2000;

export interface Link extends OpenOptions {
  db: Db;
  /** Every operation names it, so that they can all be stopped. */
  session: ClientSession;
  writeConcern?: Document;
  /** Runs driver calls, and puts their failures in Rowproof's words. */
  run<T>(work: () => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

/** `tls=true` checks the certificate and the host name, as MongoDB's own tools do. */
function withOwnTls(endpoint: Endpoint): Endpoint {
  const on = (name: string): boolean => endpoint.parameters?.[name]?.toLowerCase() === 'true';
  if (endpoint.parameters?.tls === undefined || endpoint.tlsMode !== 'auto') return endpoint;
  if (/^(?:false|0)$/i.test(endpoint.parameters.tls)) return { ...endpoint, tlsMode: 'disable' };
  if (on('tlsInsecure') || on('tlsAllowInvalidCertificates')) return { ...endpoint, tlsMode: 'require' };
  return { ...endpoint, tlsMode: on('tlsAllowInvalidHostnames') ? 'verify-ca' : 'verify-full' };
}

function writeConcernOf({ parameters: { w, journal, wtimeoutMS } = {} }: Endpoint): Document | undefined {
  const concern = {
    // A write that is not acknowledged could not be told from one that was refused.
    ...(w && { w: /^\d+$/.test(w) ? Math.max(1, Number(w)) : w }),
    ...(journal && { j: journal === 'true' }),
    ...(wtimeoutMS && { wtimeout: Number(wtimeoutMS) }),
  };
  return Object.keys(concern).length > 0 ? concern : undefined;
}

async function reach(
  endpoint: Endpoint,
  given: Record<string, string>,
  tls: Tls | undefined,
): Promise<MongoClient> {
  const { host, port, user, password } = endpoint;
  const query = new URLSearchParams({
    appName: 'Rowproof',
    connectTimeoutMS: String(CONNECT_TIMEOUT_MS),
    serverSelectionTimeoutMS: String(CONNECT_TIMEOUT_MS),
    ...given,
  });
  const url = `mongodb://${host.includes(':') ? `[${host}]` : host}:${port}/?${query}`;
  const client = createClient(url, user === '' ? undefined : { username: user, password }, tls);
  // Left alone, the driver would keep trying a host that refuses it until its time is up.
  let answered = false;
  client.once('serverHeartbeatSucceeded', () => (answered = true));
  const refusal = new Promise<never>((_, reject) =>
    client.once('serverHeartbeatFailed', ({ failure }) => answered || reject(failure)),
  );
  try {
    return await Promise.race([client.connect(), refusal]);
  } catch (error) {
    void client.close().catch(() => undefined);
    throw error;
  }
}

function isRefusedSignIn(error: unknown): boolean {
  return error instanceof MongoServerError && error.code === AUTHENTICATION_FAILED;
}

async function signIn(endpoint: Endpoint, { access, label }: OpenOptions): Promise<MongoClient> {
  const given = Object.fromEntries(
    Object.entries(endpoint.parameters ?? {}).filter(
      ([name]) => DRIVER_PARAMETERS.includes(name) && (access === 'read' || !name.startsWith('read')),
    ),
  );
  // The others would sign in with the credentials of the machine that Rowproof runs on.
  if (!/^(?:DEFAULT|SCRAM-SHA-(?:1|256)|PLAIN)$/i.test(given.authMechanism ?? 'DEFAULT'))
    throw new RowproofError(
      'INVALID_INPUT',
      `${label}: authMechanism must be SCRAM-SHA-256, SCRAM-SHA-1 or PLAIN.`,
    );
  const attempt = (authSource: string): Promise<MongoClient> =>
    tlsOpener(
      withOwnTls(endpoint),
      label,
      (tls) => reach(endpoint, { ...(endpoint.user !== '' && { authSource }), ...given }, tls),
      (error) =>
        error instanceof MongoNetworkError && !/ECONNREFUSED|ENOTFOUND|timed out/.test(error.message),
    )();
  try {
    // Accounts are kept in the database that they serve, or else mostly in admin.
    return await attempt(endpoint.database).catch((error: Error) =>
      isRefusedSignIn(error) && !given.authSource ? attempt('admin') : Promise.reject(error),
    );
  } catch (error) {
    if (error instanceof MongoParseError)
      throw new RowproofError(
        'INVALID_INPUT',
        `${label}: the connection URL is not valid: ${error.message}.`,
      );
    if (error instanceof MongoServerSelectionError && error.reason?.type.startsWith('ReplicaSet'))
      throw new RowproofError(
        'CONNECTION_FAILED',
        `${label}: no primary of the replica set was reached through ${endpoint.host}:${endpoint.port}. Check replicaSet or, if its members go by names that this machine cannot reach, add directConnection=true to the URL.`,
      );
    const cause = error instanceof Error && codeOf(error.cause) !== '' ? error.cause : error;
    throw connectionError(label, endpoint, cause, isRefusedSignIn(error));
  }
}

export async function connect(endpoint: Endpoint, options: OpenOptions): Promise<Link> {
  const { label } = options;
  if (!/^[^./\\ "$]+$/.test(endpoint.database))
    throw new RowproofError(
      'INVALID_INPUT',
      `${label}: the connection URL must name a database, as in mongodb://host/shop.`,
    );
  const client = await signIn(endpoint, options);
  const session = client.startSession({ causalConsistency: false });
  let running = 0;
  let closing: Promise<void> | undefined;

  function worded(error: unknown): unknown {
    if (closing) return lostConnection(label);
    if (error instanceof MongoNetworkError || error instanceof MongoSystemError)
      return lostConnection(label, error);
    if (error instanceof MongoServerError && error.code === UNAUTHORIZED && endpoint.user === '')
      return new RowproofError(
        'AUTHENTICATION_FAILED',
        `${label}: the server needs a user name and password.`,
      );
    return error instanceof MongoError || BSON.BSONError.isBSONError(error)
      ? new RowproofError('QUERY_FAILED', `${label}: ${messageOf(error)}`)
      : error;
  }

  async function end(): Promise<void> {
    if (running > 0 && session.id) {
      const stop = { killSessions: [session.id] };
      await client
        .db('admin')
        .command(stop, { timeoutMS: STOP_MS })
        .catch(() => undefined);
    }
    await client.close().catch(() => undefined);
  }

  return {
    ...options,
    db: client.db(endpoint.database),
    session,
    writeConcern: writeConcernOf(endpoint),
    async run(work) {
      if (closing) throw lostConnection(label);
      running++;
      try {
        return await work();
      } catch (error) {
        throw worded(error);
      } finally {
        running--;
      }
    },
    close: () => (closing ??= end()),
  };
}
