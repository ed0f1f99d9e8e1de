import type { ObjectId } from 'mongodb';
import type { Whereabouts } from '../connector';
import type { Link } from './link';

interface Hello {
  topologyVersion?: { processId: ObjectId };
  setName?: string;
  hosts?: string[];
}

/** Any member of a replica set is known by the set, and a lone server by its process. */
export async function whereaboutsOf(link: Link): Promise<Whereabouts> {
  const { db } = link;
  const { topologyVersion, setName, hosts = [] }: Hello = await link.run(() => db.command({ hello: 1 }));
  const servers = [
    ...(topologyVersion ? [topologyVersion.processId.toHexString()] : []),
    ...hosts.map((host) => `${setName} ${host}`),
  ];
  return { identities: servers.map((server) => `${server} ${db.databaseName}`), home: db.databaseName };
}
