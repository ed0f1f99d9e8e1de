import { setTimeout } from 'node:timers/promises';
import { withSession } from '../../engine/databases';
import type { Connection } from '../../store/client';
import { addressOf, databaseOf, findConnection } from './connection';
import { pinsTls } from './tls-pin';

/** A save waits no longer for its server. */
const PATIENCE_MS = 2000;

export async function signInOnce(connection: Connection): Promise<void> {
  await withSession((await databaseOf(connection)).endpoint, connection.name, () => Promise.resolve());
}

/** Has a connection that was just saved learn its server's TLS. If the server is away, its first use does. */
export async function meetServer(connection: Connection): Promise<Connection> {
  if (connection.knownTls !== null || !pinsTls(addressOf(connection))) return connection;
  await Promise.race([
    signInOnce(connection).catch(() => undefined),
    setTimeout(PATIENCE_MS, undefined, { ref: false }),
  ]);
  return { ...connection, knownTls: (await findConnection(connection.id)).knownTls };
}
