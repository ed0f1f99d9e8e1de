import type { ItemResult, Journal, PlannedWrite } from '../engine/repair/reconcile';
import { type Reconciliation, storable, store, type Transaction } from '../store/client';
import { deleteDifferences, recount, replaceDifferences } from '../store/differences';
import { LEASE_SECONDS, Superseded } from './heartbeat';

const RECOUNT_MS = 2000;

/** Keeps a reconciliation's before-images and results. Like a run's ledger, it writes only while the job is this attempt's. */
export class StoreJournal implements Journal {
  private countedAt = Date.now();

  constructor(
    private readonly job: Pick<Reconciliation, 'id' | 'attempt' | 'runId'>,
    private readonly dryRun: boolean,
  ) {}

  /** Also renews the lease on the target table. */
  locked<T>(change: (transaction: Transaction) => Promise<T>): Promise<T> {
    return store().$transaction(async (transaction) => {
      const renewed = await transaction.$executeRaw`
        UPDATE "Reconciliation" SET "leaseUntil" = now() + make_interval(secs => ${LEASE_SECONDS})
        WHERE id = ${this.job.id} AND attempt = ${this.job.attempt} AND status = 'RUNNING'`;
      if (renewed === 0) throw new Superseded();
      return change(transaction);
    });
  }

  async willWrite(writes: PlannedWrite[]): Promise<void> {
    if (writes.length === 0) return;
    const rows = JSON.stringify(writes.map(({ id, ...write }) => ({ id, write: JSON.stringify(write) })));
    await this.locked(
      (transaction) => transaction.$executeRaw`
        INSERT INTO "ReconciledRow" ("reconciliationId", "differenceId", write)
        SELECT ${this.job.id}, id, write FROM jsonb_to_recordset(${rows}::jsonb) AS r(id text, write text)
        ON CONFLICT ("reconciliationId", "differenceId") DO UPDATE SET write = excluded.write, result = NULL, reason = NULL`,
    );
  }

  /** A difference is removed in the transaction that records its fix, and only then. */
  async settle(results: ItemResult[]): Promise<void> {
    if (results.length === 0) return;
    const rows = JSON.stringify(
      results.map((item) => ({
        id: storable(item.id),
        result: item.result,
        reason: 'reason' in item ? storable(item.reason) : null,
        after: 'after' in item && item.after ? JSON.stringify(item.after) : null,
      })),
    );
    await this.locked(async (transaction) => {
      await transaction.$executeRaw`
        INSERT INTO "ReconciledRow" ("reconciliationId", "differenceId", result, reason, after)
        SELECT ${this.job.id}, id, result, reason, after FROM jsonb_to_recordset(${rows}::jsonb) AS r(id text, result text, reason text, after text)
        ON CONFLICT ("reconciliationId", "differenceId") DO UPDATE SET result = excluded.result, reason = excluded.reason, after = excluded.after`;
      if (!this.dryRun) await this.updateRun(transaction, results, rows);
    });
  }

  async recount(transaction: Transaction): Promise<void> {
    if (this.job.runId !== null && !this.dryRun) await recount(transaction, this.job.runId);
    this.countedAt = Date.now();
  }

  private async updateRun(transaction: Transaction, results: ItemResult[], rows: string): Promise<void> {
    const remaining = results.flatMap((item) =>
      'remaining' in item && item.remaining ? [{ id: item.id, difference: item.remaining }] : [],
    );
    const gone = results.filter(
      (item) => item.result !== 'skipped' && !('remaining' in item && item.remaining),
    );
    await deleteDifferences(
      transaction,
      gone.map(({ id }) => id),
    );
    await replaceDifferences(transaction, remaining);
    if (results.some(({ result }) => result === 'skipped')) {
      await transaction.$executeRaw`
        UPDATE "Difference" d SET "skipReason" = r.reason FROM jsonb_to_recordset(${rows}::jsonb) AS r(id text, reason text)
        WHERE d.id = r.id AND d."runId" = ${this.job.runId} AND r.reason IS NOT NULL`;
    }
    if (Date.now() - this.countedAt > RECOUNT_MS) await this.recount(transaction);
  }
}
