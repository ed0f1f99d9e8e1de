/** What a job has done so far, from its journal. */
import { type Prisma, store, type Transaction } from '../../store/client';

export interface JobCounts {
  inserted: number;
  updated: number;
  deleted: number;
  skipped: number;
  resolved: number;
}

export async function countsOf(client: Transaction, reconciliationId: string): Promise<JobCounts> {
  const where = { reconciliationId };
  const groups = await client.reconciledRow.groupBy({ by: ['result'], where, _count: true });
  const count = (result: string): number => groups.find((group) => group.result === result)?._count ?? 0;
  const { _sum: written } = await client.writeBatch.aggregate({
    where: { ...where, landed: true },
    _sum: { inserted: true, updated: true, deleted: true },
  });
  return {
    inserted: count('insert') + (written.inserted ?? 0),
    updated: count('update') + (written.updated ?? 0),
    deleted: count('delete') + (written.deleted ?? 0),
    skipped: count('skipped'),
    resolved: count('resolved'),
  };
}

/** The differences that these jobs are known to have written, and those of the given rows. */
export async function handledIds(
  jobs: Prisma.ReconciliationWhereInput,
  rows: Prisma.ReconciledRowWhereInput,
): Promise<Set<string>> {
  const batches = await store().writeBatch.findMany({
    where: { reconciliation: jobs, landed: true },
    select: { ids: true },
  });
  const settled = await store().reconciledRow.findMany({
    where: { reconciliation: jobs, ...rows },
    select: { differenceId: true },
  });
  return new Set([...batches.flatMap(({ ids }) => ids), ...settled.map(({ differenceId }) => differenceId)]);
}

export interface StoredWrite {
  id: string;
  weight: number;
  batch: { id: number; landed: boolean };
}

/**
 * The writes of a reconciliation that no undo has reversed, the last first. Those in doubt are
 * among them: undo reverses a row only if it holds exactly what the write would have left.
 */
export async function writesToUndo(reconciliationId: string): Promise<StoredWrite[]> {
  const undone = await handledIds({ undoesId: reconciliationId }, { result: 'resolved' });
  const batches = await store().writeBatch.findMany({
    where: { reconciliationId },
    select: { id: true, landed: true, ids: true, size: true },
    orderBy: { id: 'asc' },
  });
  const writes = new Map<string, StoredWrite>();
  // A write that is done again after a crash replaces the one that was in doubt.
  for (const { ids, size, ...batch } of batches)
    for (const id of ids) writes.set(id, { id, weight: size / ids.length, batch });
  return [...writes.values()].filter(({ id }) => !undone.has(id)).reverse();
}
