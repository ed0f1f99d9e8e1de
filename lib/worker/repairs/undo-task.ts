import type { WriteSet } from '../../engine/repair/journal';
import { undo } from '../../engine/repair/undo';
import { type StoredWrite, writesToUndo } from '../../operations/reconciliations/progress';
import { frozenJobOf } from '../../operations/reconciliations/reconciliation';
import { writtenTarget } from '../../operations/reconciliations/undo';
import type { Reconciliation, Transaction } from '../../store/client';
import { recount, restoreDifferences } from '../../store/differences/write';
import { outdateRuns } from '../runs/outdate';
import { readBatch } from '../write-batches';
import type { Task } from './store-journal';

/** A row that is as before differs as before, so its difference is open again. */
export function undoTask(job: Reconciliation, originalId: string): Task {
  const frozen = frozenJobOf(job);
  const writes = new Map<string, StoredWrite>();

  async function bringBack(transaction: Transaction, restored: string[]): Promise<void> {
    const ids = restored.filter((id) => writes.get(id)?.batch.landed);
    if (job.runId === null || ids.length === 0) return;
    const batchIds = new Set(ids.flatMap((id) => writes.get(id)?.batch.id ?? []));
    await restoreDifferences(transaction, [...batchIds], ids);
  }

  async function load(items: StoredWrite[]): Promise<WriteSet[]> {
    const wanted = new Map(items.map(({ id, batch }) => [id, batch.id]));
    const sets: WriteSet[] = [];
    for (const batchId of new Set(wanted.values())) {
      const set = await readBatch(batchId);
      sets.push({ ...set, writes: set.writes.filter(({ id }) => wanted.get(id) === batchId) });
    }
    return sets;
  }

  return {
    async perform(journal, signal) {
      const [target, { layout, options, spec }] = [await writtenTarget(frozen), frozen];
      for (const write of await writesToUndo(originalId)) writes.set(write.id, write);
      const done = await journal.recover(target, layout);
      const items = [...writes.values()].filter(({ id }) => !done.has(id));
      const task = { target, layout, options, visibleRowsOnly: spec.options.visibleRowsOnly, items, load };
      const notices = items.length === 0 ? [] : await undo(task, journal, signal);
      return { notices, sql: [] };
    },
    landed: (transaction, set) =>
      bringBack(
        transaction,
        set.writes.map(({ id }) => id),
      ),
    settled: (transaction, results) =>
      bringBack(
        transaction,
        results.flatMap(({ id, result }) => (result === 'resolved' ? [id] : [])),
      ),
    async recount(transaction) {
      await outdateRuns(transaction, job);
      if (job.runId !== null) await recount(transaction, job.runId);
    },
  };
}
