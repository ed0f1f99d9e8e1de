import { setTimeout } from 'node:timers/promises';
import { type Reconciliation, store } from '../../store/client';
import { inSeconds } from '../../store/jobs';
import { leaseSeconds } from '../../store/settings';

/** A live worker renews its claim several times a second, so one with this share of its time left is a dead worker's. */
const STALE_SHARE = 0.7;
const PAUSE_MS = 100;

type Request = Pick<Reconciliation, 'runId' | 'undoesId' | 'frozen'>;

/** The same request, if its worker died part-way. Going on with it keeps all of its writes in one answer, and under one undo. */
export async function interruptedJob({
  runId,
  undoesId,
  frozen,
}: Request): Promise<Reconciliation | undefined> {
  // A worker that died a moment ago looks alive, so its claim is watched until it is renewed or stale.
  for (let seen: number | undefined; ; await setTimeout(PAUSE_MS)) {
    const [job] = await store().$queryRaw<(Reconciliation & { lost: boolean; dueAt: Date })[]>`
      SELECT r.*, "dueAt", claims > 1 OR "workerId" IS NULL OR "dueAt" < ${inSeconds(leaseSeconds() * STALE_SHARE)} AS lost
      FROM "Reconciliation" r JOIN "QueuedJob" ON "subjectId" = r.id
      WHERE ("undoesId" = ${undoesId} OR (${undoesId}::text IS NULL AND "undoesId" IS NULL AND "runId" = ${runId}))
        AND status = 'RUNNING' AND "cancelledBy" IS NULL AND frozen = ${frozen}
      ORDER BY "startedAt" LIMIT 1`;
    if (!job || job.lost) return job;
    const due = job.dueAt.getTime();
    if (due !== (seen ??= due)) return undefined;
  }
}
