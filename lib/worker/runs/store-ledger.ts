import { z } from 'zod';
import { at } from '../../core/at';
import { emptyTally, type Tally, tallySchema } from '../../core/compare/tally';
import { addCounts, type Counts, type Difference } from '../../core/run/difference';
import type { RunOptions } from '../../core/run/options';
import {
  type Entry,
  type Ledger,
  type Progress,
  type Scan,
  type Scanned,
  sectionOf,
  type Slice,
  type Work,
  workSchema,
} from '../../engine/run/ledger';
import { type Run, store, type Transaction } from '../../store/client';
import { packDifferences, replaceDifferences } from '../../store/differences/write';
import { documentIn } from '../../store/documents';
import { dropJobs, enqueued } from '../../store/jobs';
import { countsSchema, rangeSchema } from '../../store/run-documents';
import { keptDifferences } from '../../store/settings';
import type { Claim } from '../claim';
import { Listing, readEntries, type StoredEntry } from './listing';
import { SliceJobs } from './slice-jobs';

/** A worker between two slices still counts, and a dead one soon does not. */
const SHARES_FOR_MS = 2000;

const workOf = documentIn('Run', 'work', workSchema.nullable());
const keysOf = documentIn('Slice', 'keys', rangeSchema.or(z.literal('null')).nullable());
const tallyOf = documentIn('Slice', 'tally', tallySchema.nullable());
const unkeptIn = documentIn('Slice', 'unkept', countsSchema.nullable());

/** A run's ledger in the store, shared by every worker that takes part. Each write is under the claim on the run or on a slice. */
export class StoreLedger implements Ledger {
  readonly room = keptDifferences();
  readonly listing = new Listing();
  work: Work | undefined;
  progress: Progress | undefined;
  private readonly runId: string;
  private readonly jobs: SliceJobs;
  private readonly others = new Map<string, number>();
  private passed = new AbortController();

  constructor(
    run: Run,
    private readonly options: RunOptions,
    private readonly claim: Claim,
  ) {
    this.runId = run.id;
    this.work = workOf(run) ?? undefined;
    if (run.capped) this.passed.abort();
    this.jobs = new SliceJobs('slice', claim);
  }

  get workers(): number {
    return 1 + [...this.others.values()].filter((seenAt) => seenAt > Date.now() - SHARES_FOR_MS).length;
  }

  async begin(work: Work, slices: Slice[], initial: Difference[]): Promise<void> {
    const { runId } = this;
    const insert = await packDifferences(runId, null, this.placed(initial, 0));
    await this.claim.write(async (transaction) => {
      await transaction.slice.createMany({
        data: slices.map(({ index, keys }) => ({ runId, index, keys: keys && JSON.stringify(keys) })),
      });
      await insert(transaction, 0);
      const { length } = initial;
      const data = {
        work: JSON.stringify(work),
        recorded: length,
        seen: length,
        stopAfter: this.options.maxEmittedDifferences,
      };
      await transaction.run.updateMany({ where: { id: runId }, data });
      await this.jobs.add(
        transaction,
        slices.map(({ index }) => index),
      );
    });
    this.work = work;
    enqueued.emit('job');
  }

  /** Queues the slices that an earlier attempt left unfinished. */
  async resume(transaction: Transaction): Promise<void> {
    const open = await transaction.slice.findMany({
      where: { runId: this.runId, done: false },
      select: { index: true },
      orderBy: { index: 'asc' },
    });
    await this.jobs.add(
      transaction,
      open.map(({ index }) => index),
    );
  }

  async scanNext(scan: Scan, signal: AbortSignal): Promise<boolean> {
    const { runId, passed } = this;
    if (passed.signal.aborted) return false;
    return this.jobs.next(signal, async (claim) => {
      const index = claim.job.part;
      const where = { runId, index };
      const [tally, unkept]: [Tally, Counts] = [emptyTally(), {}];
      const save = (transaction: Transaction, data: object = {}): Promise<unknown> =>
        transaction.slice.updateMany({ where, data: { tally: JSON.stringify(tally), ...data } });
      const slice = await store().slice.findUniqueOrThrow({ where: { runId_index: where } });
      if (slice.seen > 0) await claim.write((transaction) => this.clear(transaction, [index]));
      await this.countWorkers(store());
      claim.onBeat = (transaction) => save(transaction).then(() => this.countWorkers(transaction));

      const keys = keysOf(slice) ?? undefined;
      let isFull = false;
      try {
        for await (const batch of scan(
          { index, keys },
          tally,
          AbortSignal.any([claim.signal, passed.signal]),
        )) {
          const insert = await packDifferences(runId, index, isFull ? [] : this.placed(batch, index));
          await claim.write(async (transaction) => {
            const { kept, first, capped } = await this.admit(transaction, batch.length, isFull);
            await insert(transaction, first, kept);
            isFull = kept < batch.length;
            addCounts(unkept, batch.slice(kept));
            await save(transaction, {
              seen: { increment: batch.length },
              unkept: isFull ? JSON.stringify(unkept) : null,
            });
            if (capped) passed.abort();
          });
          passed.signal.throwIfAborted();
        }
      } catch (error) {
        if (error !== passed.signal.reason) throw error;
        return claim.end(save);
      }
      await claim.end((transaction) => save(transaction, { done: true }));
    });
  }

  async isScanned(): Promise<boolean> {
    const { runId } = this;
    const { capped } = await store().run.findUniqueOrThrow({
      where: { id: runId },
      select: { capped: true },
    });
    if (!capped) return this.jobs.areDone();
    await this.claim.write((transaction) => dropJobs(transaction, { subjectId: runId, kinds: ['slice'] }));
    return true;
  }

  async scanned(client: Transaction = store()): Promise<Scanned> {
    const { discarded, slices } = await client.run.findUniqueOrThrow({
      where: { id: this.runId },
      select: {
        discarded: true,
        slices: { select: { index: true, done: true, tally: true, unkept: true }, orderBy: { index: 'asc' } },
      },
    });
    return {
      discarded,
      slices: slices.map((slice) => ({
        ...slice,
        tally: tallyOf(slice) ?? emptyTally(),
        unkept: unkeptIn(slice) ?? undefined,
      })),
    };
  }

  async reopen(stopAfter: number | null): Promise<void> {
    const { runId } = this;
    const short = (await this.scanned()).slices.flatMap(({ index, done, unkept }) =>
      done && !unkept ? [] : [index],
    );
    await this.claim.write(async (transaction) => {
      await this.clear(transaction, short);
      const seen = await transaction.difference.count({ where: { runId } });
      await transaction.run.updateMany({ where: { id: runId }, data: { seen, stopAfter, capped: false } });
      await this.jobs.add(transaction, short);
    });
    this.passed = new AbortController();
  }

  read(from?: Entry): AsyncIterable<Entry[]> {
    return readEntries(this.runId, from);
  }

  revise(changed: Entry[], gone: Entry[]): Promise<void> {
    return this.claim.write(async (transaction) => {
      await replaceDifferences(transaction, changed as StoredEntry[]);
      if (gone.length === 0) return;
      await transaction.$executeRaw`DELETE FROM "Difference" WHERE id = ANY(${(gone as StoredEntry[]).map(({ id }) => id)}::text[])`;
      await transaction.run.updateMany({
        where: { id: this.runId },
        data: { discarded: { increment: gone.length } },
      });
    });
  }

  confirmed(entries: Entry[]): Promise<void> {
    return Promise.resolve(this.listing.add(entries));
  }

  private placed(differences: Difference[], slice: number): { section: number; difference: Difference }[] {
    return differences.map((difference) => ({
      difference,
      section: sectionOf(difference, slice, this.options),
    }));
  }

  /** Counts a batch, and gives numbers to as many of its differences as there is room for. */
  private async admit(
    transaction: Transaction,
    count: number,
    isFull: boolean,
  ): Promise<{ kept: number; first: number; capped: boolean }> {
    const room = isFull ? 0 : this.room;
    const rows = await transaction.$queryRaw<{ kept: number; first: number; capped: boolean }[]>`
      UPDATE "Run" r SET recorded = first + kept, seen = seen + ${count}, capped = capped OR COALESCE(seen + ${count} > "stopAfter", false)
      FROM (
        SELECT id, recorded AS first, LEAST(${count}, GREATEST(0, ${room} - seen))::int AS kept FROM "Run" WHERE id = ${this.runId} FOR NO KEY UPDATE
      ) before WHERE r.id = before.id RETURNING kept, first, capped`;
    return at(rows, 0);
  }

  /** Takes back all that these slices have found. */
  private async clear(transaction: Transaction, indexes: number[]): Promise<void> {
    const { runId } = this;
    const where = { runId, index: { in: indexes } };
    const { _sum } = await transaction.slice.aggregate({ where, _sum: { seen: true } });
    await transaction.run.updateMany({ where: { id: runId }, data: { seen: { decrement: _sum.seen ?? 0 } } });
    await transaction.slice.updateMany({ where, data: { done: false, tally: null, seen: 0, unkept: null } });
    await transaction.difference.deleteMany({ where: { runId, slice: { in: indexes } } });
    await transaction.differencePage.deleteMany({ where: { runId, slice: { in: indexes } } });
  }

  private async countWorkers(client: Transaction): Promise<void> {
    if (this.options.maxRowsPerSecond === null) return;
    const rows = await client.$queryRaw<{ id: string }[]>`
      SELECT DISTINCT "workerId" AS id FROM "QueuedJob"
      WHERE "subjectId" = ${this.runId} AND kind = 'slice' AND "workerId" <> ${this.claim.job.workerId} AND "dueAt" > now()`;
    for (const { id } of rows) this.others.set(id, Date.now());
  }
}
