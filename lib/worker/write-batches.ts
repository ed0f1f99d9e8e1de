/** How images are kept: one compressed document for each transaction, which costs the store far less than a row for each write. */
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import type { FixKind } from '../core/reconcile/decide-fix';
import type { WriteSet } from '../engine/repair/journal';
import { fromJson, type Prisma, store } from '../store/client';

export async function packBatch(
  set: WriteSet,
): Promise<Omit<Prisma.WriteBatchUncheckedCreateInput, 'reconciliationId'>> {
  const json = JSON.stringify(set);
  const count = (kind: FixKind): number => set.writes.filter((write) => write.kind === kind).length;
  return {
    ids: set.writes.map(({ id }) => id),
    inserted: count('insert'),
    updated: count('update'),
    deleted: count('delete'),
    size: json.length,
    images: await promisify(gzip)(json, { level: 1 }),
  };
}

export async function readBatch(id: number): Promise<WriteSet> {
  const { images } = await store().writeBatch.findUniqueOrThrow({ where: { id }, select: { images: true } });
  return fromJson((await promisify(gunzip)(images)).toString());
}
