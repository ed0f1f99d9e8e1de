/** A replica set is asked for this database's changes. A lone server has no log, but counts each collection's writes. */
import { type ObjectId, Timestamp } from 'mongodb';
import type { Mark } from '../../core/evidence/servers';
import type { Witness } from '../connector';
import { listCollections } from './catalog';
import type { Link } from './link';

interface Hello {
  topologyVersion?: { processId: ObjectId };
  setName?: string;
  operationTime?: Timestamp;
}

async function writeCounts(link: Link): Promise<Mark['gauges']> {
  const { db, session } = link;
  const counts: [string, string][] = [];
  for (const { name } of (await listCollections(link)).filter(({ isView }) => !isView)) {
    const stages = [
      { $collStats: { latencyStats: {} } },
      { $project: { writes: '$latencyStats.writes.ops' } },
    ];
    const stats = await link.run(() => db.collection(name).aggregate(stages, { session }).next());
    counts.push([name, String(stats?.writes)]);
  }
  return Object.fromEntries(counts);
}

export function witnessOf(link: Link): Witness {
  const { db, session } = link;
  return {
    async mark() {
      const { topologyVersion, setName, operationTime }: Hello = await link.run(() =>
        db.command({ hello: 1 }),
      );
      const process = topologyVersion && `process ${topologyVersion.processId.toHexString()}`;
      return {
        identity: [setName && `replica set ${setName}`, process].filter(Boolean).join(', ') || null,
        logPosition: operationTime ? `oplog ${operationTime.t}:${operationTime.i}` : null,
        gauges: operationTime ? {} : await writeCounts(link),
      };
    },

    async wasWritten(before, after) {
      const [t, i] = before.logPosition?.match(/\d+/g)?.map(Number) ?? [];
      if (t === undefined || i === undefined)
        return JSON.stringify(before.gauges) !== JSON.stringify(after.gauges);
      if (before.logPosition === after.logPosition) return false;
      const startAtOperationTime = new Timestamp({ t, i: i + 1 });
      const changes = db.watch([{ $project: { _id: 1 } }], { session, startAtOperationTime, batchSize: 1 });
      return link.run(() => changes.tryNext().finally(() => changes.close())).then(Boolean);
    },
  };
}
