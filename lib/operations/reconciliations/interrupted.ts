import { setTimeout } from 'node:timers/promises';
import { at } from '../../core/at';
import { type Reconciliation, store } from '../../store/client';
import { inSeconds } from '../../store/jobs';
import { leaseSeconds } from '../../store/settings';

/** A live worker renews its claim several times a second, so one with this share of its time left is a dead worker's. */
const STALE_SHARE = 0.7;
const PAUSE_MS = 100;

type Request = Pick<Reconciliation, 'suiteId' | 'runId' | 'undoesId' | 'frozen'>;

/** The job of the same request, if its worker died part-way. Going on with it keeps all of its writes in one answer, and under one undo. */
export async function interruptedJob(parts: Request[]): Promise<string | undefined> {
  const { suiteId, runId, undoesId, frozen } = at(parts, 0);
  // A worker that died a moment ago looks alive, so its claim is watched until it is renewed or stale.
  for (let seen: number | undefined; ; await setTimeout(PAUSE_MS)) {
    // A suite's second request lacks the tables that are done, but an undo always has the same ones.
    const [job] = await store().$queryRaw<{ groupId: string; lost: boolean; dueAt: Date }[]>`
      SELECT "groupId", "dueAt", claims > 1 OR "workerId" IS NULL OR "dueAt" < ${inSeconds(leaseSeconds() * STALE_SHARE)} AS lost
      FROM "Reconciliation" r JOIN "QueuedJob" ON "subjectId" = r."groupId"
      WHERE status = 'RUNNING' AND "cancelledBy" IS NULL AND frozen = ${frozen} AND CASE
        WHEN ${undoesId}::text IS NULL THEN "undoesId" IS NULL AND "runId" = ${runId} AND "suiteId" IS NOT DISTINCT FROM ${suiteId}
        ELSE "undoesId" = ${undoesId} AND (SELECT count(*) FROM "Reconciliation" WHERE "groupId" = r."groupId") = ${parts.length} END
      ORDER BY "startedAt" LIMIT 1`;
    if (!job || job.lost) return job?.groupId;
    const due = job.dueAt.getTime();
    if (due !== (seen ??= due)) return undefined;
  }
}
