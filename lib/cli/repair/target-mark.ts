/** Tells a journal's database from any other, however its URL is spelled. */
import { realpathSync, statSync } from 'node:fs';
import type { Session } from '../../connectors/connector';
import { connectorFor } from '../../connectors/registry';
import { addressAt, describeLocation, locationOf } from '../../connectors/url';
import type { Endpoint } from '../../core/endpoint';
import { RowproofError } from '../../core/errors';
import { withSession } from '../../engine/databases';

export interface TargetMark {
  location: string;
  identities: string[];
}

const MARKED_COLLECTIONS = 3;

/** A file that was moved keeps its number, and one that was put back from a backup its path. */
function identitiesOfFile(path: string): string[] {
  const { dev, ino, birthtimeNs } = statSync(path, { bigint: true });
  return [realpathSync(path), `${dev} ${ino} ${birthtimeNs}`];
}

async function identitiesOfServer(session: Session, endpoint: Endpoint): Promise<string[]> {
  const { identities = [] } = (await session.whereabouts?.()) ?? {};
  // A lone server of documents has no name that outlives a restart, but its collections have.
  const tables = session.documents ? (await session.listTables()).filter(({ isView }) => !isView) : [];
  for (const table of tables.slice(0, MARKED_COLLECTIONS))
    identities.push(...((await session.identify?.(await session.describeTable(table)))?.marks ?? []));
  const database = connectorFor(endpoint.engine).schemasAreDatabases
    ? endpoint.schema || endpoint.database
    : '';
  return identities.map((identity) => `${identity} ${database}`);
}

export function markOf(endpoint: Endpoint): Promise<TargetMark> {
  return withSession(endpoint, 'Target', async (session) => ({
    location: locationOf(endpoint),
    identities: connectorFor(endpoint.engine).opensFile
      ? identitiesOfFile(endpoint.database)
      : await identitiesOfServer(session, endpoint),
  }));
}

/** The first identity is that of the running server. The others outlive a restart, but a copy of its files has them too. */
function isSameTarget(then: TargetMark, now: TargetMark): boolean {
  const [before, after] = [addressAt(then.location), addressAt(now.location)];
  const shared = then.identities.filter((identity) => now.identities.includes(identity));
  if (before.engine !== after.engine || shared.length === 0) return false;
  return shared[0] === then.identities[0] || (before.host === after.host && before.port === after.port);
}

export async function refuseOtherTarget(then: TargetMark, endpoint: Endpoint): Promise<void> {
  const now = await markOf(endpoint);
  if (isSameTarget(then, now)) return;
  const other = then.location === now.location ? 'the one that is there now' : describeLocation(now.location);
  throw new RowproofError(
    'CONNECTION_CHANGED',
    `This journal is for another target: the database that was at ${describeLocation(then.location)}, not ${other}.`,
  );
}
