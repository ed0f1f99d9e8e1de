/** Each slice of a run, and each partition of a workflow's table, is a job. Its run's worker takes them, and any other that is free. */
import { setTimeout } from 'node:timers/promises';
import { store, type Transaction } from '../../store/client';
import { claimPart, enqueue } from '../../store/jobs';
import { type Claim, SetAside, withClaim } from '../claim';

/** Other workers leave a slice alone for this long, within which a small table is done. */
const HEAD_START_SECONDS = 0.25;
const WAIT_MS = 50;

export class SliceJobs {
  /** `claim` is on the run itself, or on the slice that brought this worker to it. */
  constructor(
    private readonly kind: 'slice' | 'partition',
    private readonly claim: Claim,
  ) {}

  add(transaction: Transaction, slices: { index: number }[]): Promise<void> {
    const { subjectId, ownerId, affinity, paused } = this.claim.job;
    // Slices go first, so that tables finish one after another and not all at the end.
    const turn = { priority: 1, afterSeconds: HEAD_START_SECONDS };
    const shared = { kind: this.kind, subjectId, ownerId, affinity, paused, ...turn };
    const jobs = slices.map(({ index }) => ({ ...shared, part: index }));
    return enqueue(transaction, jobs);
  }

  /** False when none is free. */
  async next(signal: AbortSignal, work: (claim: Claim) => Promise<unknown>): Promise<boolean> {
    const { workerId, subjectId } = this.claim.job;
    const job = await claimPart(workerId ?? '', this.kind, subjectId);
    if (job) await withClaim(job, signal, work);
    return job !== undefined;
  }

  /** Waits a moment if some are left. A run that is paused goes back to the queue once none of them is under way. */
  async areDone(): Promise<boolean> {
    const [left] = await store().$queryRaw<{ paused: boolean | null }[]>`
      SELECT bool_and(paused AND ("workerId" IS NULL OR "dueAt" < now())) AS paused FROM "QueuedJob"
      WHERE "subjectId" = ${this.claim.job.subjectId} AND kind = ${this.kind}`;
    if (left?.paused) throw new SetAside();
    if (left?.paused === false) await setTimeout(WAIT_MS);
    return left?.paused !== false;
  }
}
