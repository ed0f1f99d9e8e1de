import { IdMap } from '../../core/reconcile/id-map';
import type { Layout } from '../../core/run/summary';
import type { Database } from '../../engine/databases';
import type { ItemResult, Journal, Receipt, WriteSet } from '../../engine/repair/journal';
import { hasLanded } from '../../engine/repair/written-table';
import { handledIds, writeBatchesOf } from '../../operations/reconciliations/progress';
import type { ReconciliationResult } from '../../operations/reconciliations/reconciliation';
import { type Reconciliation, storable, type Transaction } from '../../store/client';
import { recount } from '../../store/differences/write';
import type { Later } from '../claim';
import { outdateRuns } from '../runs/outdate';
import { packBatch, readBatch } from '../write-batches';
import type { Stopper } from './stopper';

/** A recount reads every difference of the run, so a large job waits longer between two. */
function recountPause(selected: number): number {
  return Math.min(15_000, Math.max(2000, selected / 10));
}

/** What a reconciliation and an undo each do in their own way. Each changes its run in the transaction that records why. */
export interface Task<Work = unknown> {
  /** What the engine is to do with its table, if anything. */
  prepare(journal: StoreJournal, signal: AbortSignal): Promise<Work | Later | undefined>;
  finish(result: ReconciliationResult, journal: StoreJournal): Promise<ReconciliationResult>;
  landed(transaction: Transaction, set: WriteSet, batchId: number): Promise<void>;
  settled(transaction: Transaction, results: ItemResult[]): Promise<void>;
}

/** Brings up to date the runs that a job's writes bear on. */
export async function recountRuns(transaction: Transaction, job: Reconciliation): Promise<void> {
  await outdateRuns(transaction, job);
  if (job.runId !== null && !job.dryRun) await recount(transaction, job.runId);
}

export function resolvedIn(results: ItemResult[]): string[] {
  return results.flatMap(({ id, result }) => (result === 'resolved' ? [id] : []));
}

/** Keeps the images and results of one of a job's tables. */
export class StoreJournal implements Journal {
  private countedAt = Date.now();
  private confirming = Promise.resolve();

  constructor(
    private readonly job: Reconciliation,
    private readonly task: Task,
    private readonly stopper: Stopper,
  ) {}

  locked<T>(change: (transaction: Transaction) => Promise<T>): Promise<T> {
    return this.stopper.locked(change);
  }

  /** Settles what an earlier attempt left in doubt, and returns the differences that need nothing more. */
  async recover(target: Database, layout: Layout): Promise<IdMap<true>> {
    const done = new IdMap<true>();
    for await (const ids of handledIds(this.job.id, { result: { not: null } }))
      for (const id of ids) done.set(id, true);
    for await (const { id, ids } of writeBatchesOf({ reconciliationId: this.job.id, landed: false })) {
      const set = ids.some((one) => done.get(one)) ? undefined : await readBatch(id);
      // One that seems not to have landed is kept all the same: a worker that only stalled may yet commit it.
      if (!set || !(await hasLanded(target, layout, set))) continue;
      await this.confirm(set, id);
      for (const one of ids) done.set(one, true);
    }
    return done;
  }

  async willCommit(set: WriteSet, cascadedTo: string[]): Promise<Receipt> {
    this.stopper.beforeCommit();
    const insert = await packBatch(this.job.id, set);
    await this.drain();
    if (cascadedTo.length > 0)
      await this.locked(
        (transaction) => transaction.$executeRaw`
          UPDATE "Reconciliation" SET "cascadedTo" = ARRAY(SELECT DISTINCT unnest("cascadedTo" || ${cascadedTo}::text[])) WHERE id = ${this.job.id}`,
      );
    const where = { id: await this.locked(insert) };
    return {
      // The next batch is written meanwhile. A failure is met before that one's commit, or at the end.
      confirm: () => {
        this.confirming = this.confirm(set, where.id);
        this.confirming.catch(() => undefined);
        this.stopper.stopIfCancelled();
        return Promise.resolve();
      },
      discard: async () => {
        await this.locked((transaction) => transaction.writeBatch.deleteMany({ where }));
        this.stopper.stopIfCancelled();
      },
    };
  }

  /** Resolves when every commit so far is recorded as landed. */
  drain(): Promise<void> {
    return this.confirming;
  }

  async settle(results: ItemResult[]): Promise<void> {
    if (results.length === 0) return;
    const rows = JSON.stringify(
      results.map((item) => ({
        id: storable(item.id),
        result: item.result,
        ...(item.result === 'skipped' && { reason: storable(item.reason), key: JSON.stringify(item.key) }),
      })),
    );
    await this.record(async (transaction) => {
      await transaction.$executeRaw`
        INSERT INTO "ReconciledRow" ("reconciliationId", "differenceId", result, reason, key)
        SELECT ${this.job.id}, id, result, reason, key FROM jsonb_to_recordset(${rows}::jsonb) AS r(id text, result text, reason text, key text)
        ON CONFLICT ("reconciliationId", "differenceId") DO UPDATE SET result = excluded.result, reason = excluded.reason, key = excluded.key`;
      await this.task.settled(transaction, results);
    });
  }

  private confirm(set: WriteSet, id: number): Promise<void> {
    return this.record(async (transaction) => {
      await transaction.$executeRaw`UPDATE "WriteBatch" SET landed = true WHERE id = ${id}`;
      await this.task.landed(transaction, set, id);
    });
  }

  private record(change: (transaction: Transaction) => Promise<void>): Promise<void> {
    return this.locked(async (transaction) => {
      await change(transaction);
      if (Date.now() - this.countedAt < recountPause(this.job.selected)) return;
      await recountRuns(transaction, this.job);
      this.countedAt = Date.now();
    });
  }
}
