/** What a job has done so far, from its journal. */
import { IdMap } from '../../core/reconcile/id-map';
import { type Prisma, store, type Transaction, type WriteBatch } from '../../store/client';

const AT_ONCE = { batches: 20, rows: 10_000 };

export interface JobCounts {
  inserted: number;
  updated: number;
  deleted: number;
  skipped: number;
  resolved: number;
}

/** Gives the counts of any of these rows. */
export async function countsBy(client: Transaction, ids: string[]): Promise<(id: string) => JobCounts> {
  const where = { reconciliationId: { in: ids } };
  const settled = await client.reconciledRow.groupBy({
    by: ['reconciliationId', 'result'],
    where,
    _count: true,
  });
  const landed = await client.writeBatch.groupBy({
    by: ['reconciliationId'],
    where: { ...where, landed: true },
    _sum: { inserted: true, updated: true, deleted: true },
  });
  const counts = new Map(settled.map((group) => [`${group.reconciliationId} ${group.result}`, group._count]));
  const sums = new Map(landed.map((group) => [group.reconciliationId, group._sum]));
  return (id) => {
    const count = (result: string): number => counts.get(`${id} ${result}`) ?? 0;
    const written = sums.get(id);
    return {
      inserted: count('insert') + (written?.inserted ?? 0),
      updated: count('update') + (written?.updated ?? 0),
      deleted: count('delete') + (written?.deleted ?? 0),
      skipped: count('skipped'),
      resolved: count('resolved'),
    };
  };
}

export async function countsOf(client: Transaction, id: string): Promise<JobCounts> {
  return (await countsBy(client, [id]))(id);
}

export type Batch = Pick<WriteBatch, 'id' | 'landed'>;

/** The last first. */
export async function* writeBatchesOf(
  where: Prisma.WriteBatchWhereInput,
): AsyncGenerator<Batch & Pick<WriteBatch, 'ids' | 'size'>> {
  for (let last: number | undefined; ;) {
    const batches = await store().writeBatch.findMany({
      where: { ...where, id: { lt: last } },
      select: { id: true, landed: true, ids: true, size: true },
      orderBy: { id: 'desc' },
      take: AT_ONCE.batches,
    });
    yield* batches;
    if (batches.length < AT_ONCE.batches) return;
    last = batches.at(-1)?.id;
  }
}

/** The differences that a job is known to have written, and those of the given rows. */
export async function* handledIds(
  reconciliationId: string,
  rows: Prisma.ReconciledRowWhereInput,
): AsyncGenerator<string[]> {
  for await (const { ids } of writeBatchesOf({ reconciliationId, landed: true })) yield ids;
  for (let last: string | undefined; ;) {
    const settled = await store().reconciledRow.findMany({
      where: { reconciliationId, ...rows, differenceId: { gt: last } },
      select: { differenceId: true },
      orderBy: { differenceId: 'asc' },
      take: AT_ONCE.rows,
    });
    yield settled.map(({ differenceId }) => differenceId);
    if (settled.length < AT_ONCE.rows) return;
    last = settled.at(-1)?.differenceId;
  }
}

/**
 * The batch of each write of a reconciliation that no undo has reversed. Those in doubt are
 * among them: undo reverses a row only if it holds exactly what the write would have left.
 */
export async function writesToUndo(reconciliationId: string): Promise<IdMap<Batch>> {
  const writes = new IdMap<Batch>();
  for await (const { id, landed, ids } of writeBatchesOf({ reconciliationId })) {
    const batch = { id, landed };
    // A write that is done again after a crash replaces the one that was in doubt.
    for (const one of ids) if (!writes.get(one)) writes.set(one, batch);
  }
  const undos = await store().reconciliation.findMany({
    where: { undoesId: reconciliationId },
    select: { id: true },
  });
  for (const undo of undos)
    for await (const ids of handledIds(undo.id, { result: 'resolved' }))
      for (const id of ids) writes.set(id, undefined);
  return writes;
}
