import { isDeepStrictEqual } from 'node:util';
import type { Endpoint, KnownTls, TlsMemory } from '../../core/endpoint';
import { type Connection, fromJson, store } from '../../store/client';
import { log } from '../../store/log';

type Address = Omit<Endpoint, 'password'>;

export function knownTlsOf({ knownTls }: Pick<Connection, 'knownTls'>): KnownTls | null {
  return knownTls === null ? null : fromJson(knownTls);
}

/** What a connection knows of its server holds for any settings that reach the same host and port. */
export function isSameServer(before: Address, after: Address): boolean {
  return before.host.toLowerCase() === after.host.toLowerCase() && before.port === after.port;
}

/** For `used`, which differs from the saved address while changes are tested. Nothing is learnt from those. */
export function tlsMemoryOf(connection: Connection, used: Address): TlsMemory | undefined {
  const { id, name, endpoint } = connection;
  const saved = fromJson<Address>(endpoint);
  if (saved.host === '' || !isSameServer(saved, used)) return undefined;

  async function learn(known: KnownTls): Promise<void> {
    await store()
      .connection.updateMany({
        where: { id, endpoint, knownTls: null },
        data: { knownTls: JSON.stringify(known) },
      })
      .catch((error: unknown) => log.warn({ err: error }, `Could not keep the TLS issuer of "${name}"`));
  }
  return {
    known: knownTlsOf(connection),
    howToAccept: `choose "Accept TLS change" in the menu of the connection "${name}", or send POST /api/connections/${id}/accept-tls`,
    learn: isDeepStrictEqual({ ...saved, password: '' }, { ...used, password: '' }) ? learn : undefined,
  };
}
