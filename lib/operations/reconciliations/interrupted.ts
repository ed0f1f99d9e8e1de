import { setTimeout } from 'node:timers/promises';
import { type Reconciliation, store } from '../../store/client';

/** A live worker renews its lease several times a second, so a lease with this little left is a dead one's. */
const STALE_LEASE_SECONDS = 7;
const PAUSE_MS = 100;

type Request = Pick<Reconciliation, 'runId' | 'undoesId' | 'frozen'>;

/** The same request, if its worker died part-way. Going on with it keeps all of its writes in one answer, and under one undo. */
export async function interruptedJob({
  runId,
  undoesId,
  frozen,
}: Request): Promise<Reconciliation | undefined> {
  // A worker that died a moment ago looks alive, so its lease is watched until it is renewed or stale.
  for (let seen: number | undefined; ; await setTimeout(PAUSE_MS)) {
    const [job] = await store().$queryRaw<(Reconciliation & { lost: boolean })[]>`
      SELECT *, attempt > 1 OR "leaseUntil" IS NULL OR "leaseUntil" < now() + make_interval(secs => ${STALE_LEASE_SECONDS}) AS lost
      FROM "Reconciliation"
      WHERE ("undoesId" = ${undoesId} OR (${undoesId}::text IS NULL AND "undoesId" IS NULL AND "runId" = ${runId}))
        AND status = 'RUNNING' AND "cancelledBy" IS NULL AND frozen = ${frozen}
      ORDER BY "startedAt" LIMIT 1`;
    if (!job || job.lost) return job;
    const lease = job.leaseUntil?.getTime();
    if (lease !== (seen ??= lease)) return undefined;
  }
}
