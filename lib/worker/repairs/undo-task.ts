import { IdMap } from '../../core/reconcile/id-map';
import { keptSequences } from '../../core/reconcile/sequences';
import type { WriteSet } from '../../engine/repair/journal';
import type { Undo, UndoItem } from '../../engine/repair/undo';
import { type Batch, writeBatchesOf, writesToUndo } from '../../operations/reconciliations/progress';
import { frozenJobOf, resultOf } from '../../operations/reconciliations/reconciliation';
import { writtenTarget } from '../../operations/reconciliations/undo';
import { type Reconciliation, store, type Transaction } from '../../store/client';
import { restoreDifferences } from '../../store/differences/write';
import { readBatch } from '../write-batches';
import { resolvedIn, type Task } from './store-journal';

/** A row that is as before differs as before, so its difference is open again. */
export function undoTask(job: Reconciliation): Task<Undo<UndoItem>> {
  const originalId = job.undoesId ?? '';
  const frozen = frozenJobOf(job);
  let writes = new IdMap<Batch>();

  async function bringBack(transaction: Transaction, restored: string[]): Promise<void> {
    const ids = restored.filter((id) => writes.get(id)?.landed);
    if (job.runId === null || ids.length === 0) return;
    const batchIds = new Set(ids.flatMap((id) => writes.get(id)?.id ?? []));
    await restoreDifferences(transaction, [...batchIds], ids);
  }

  async function load(items: UndoItem[]): Promise<WriteSet[]> {
    const wanted = new Map(items.map(({ id }) => [id, writes.get(id)?.id]));
    const sets: WriteSet[] = [];
    for (const batchId of new Set(wanted.values())) {
      if (batchId === undefined) continue;
      const set = await readBatch(batchId);
      sets.push({ ...set, writes: set.writes.filter(({ id }) => wanted.get(id) === batchId) });
    }
    return sets;
  }

  async function* itemsBut(done: IdMap<true>): AsyncGenerator<UndoItem[]> {
    for await (const batch of writeBatchesOf({ reconciliationId: originalId })) {
      const left = batch.ids.filter((id) => writes.get(id)?.id === batch.id && !done.get(id));
      yield left.reverse().map((id) => ({ id, weight: batch.size / batch.ids.length }));
    }
  }

  return {
    async prepare(journal) {
      const [target, { layout, options, spec }] = [await writtenTarget(frozen), frozen];
      writes = await writesToUndo(originalId);
      const done = await journal.recover(target, layout);
      if (writes.size === 0) return undefined;
      const items = { [Symbol.asyncIterator]: () => itemsBut(done) };
      return {
        target,
        layout,
        options,
        visibleRowsOnly: spec.options.visibleRowsOnly,
        ownRowsOnly: spec.ownRowsOnly,
        items,
        load,
      };
    },
    async finish(result) {
      const original = await store().reconciliation.findUniqueOrThrow({ where: { id: originalId } });
      return { ...result, notices: [...result.notices, ...keptSequences(resultOf(original)?.notices ?? [])] };
    },
    landed(transaction, set) {
      const restored = set.writes.map(({ id }) => id);
      return bringBack(transaction, restored);
    },
    settled: (transaction, results) => bringBack(transaction, resolvedIn(results)),
  };
}
