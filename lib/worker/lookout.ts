/** One small query looks for work on behalf of every queue and the outbox, so that an idle worker costs next to nothing. */
import type { PgBoss } from 'pg-boss';
import { log } from '../store/log';

const LOOK_MS = 500;

/** For a handler of the queue, which the lookout wakes, and which need hardly ever poll by itself. */
export const WHEN_WOKEN = { pollingIntervalSeconds: 300 };

/** Stands for the outbox among the names of the queues. */
export const DELIVERIES = 'deliveries';
/** Stands for the jobs whose workers have missed their heartbeats. */
const LOST = 'lost';

const WAITING = `
  SELECT DISTINCT CASE WHEN state = 'active' THEN '${LOST}' ELSE name END AS name FROM pgboss.job
  WHERE state IN ('created', 'retry', 'active')
    AND CASE WHEN state = 'active' THEN heartbeat_on + make_interval(secs => heartbeat_seconds) ELSE start_after END <= now()
  UNION ALL SELECT '${DELIVERIES}' FROM "Subscription" s WHERE EXISTS (
    SELECT FROM "Delivery" WHERE "subscriptionId" = s.id AND "nextAttemptAt" <= now() AND (s.enabled OR manual))`;

/** Calls `onWaiting` with each name that has work due, until `stopping` aborts. Returns the function that looks at once. */
export function startLookout(
  boss: PgBoss,
  stopping: AbortSignal,
  onWaiting: (name: string) => void,
): () => void {
  let wake = (): void => undefined;
  let supervising: Promise<void> | undefined;

  function report(error: unknown): void {
    if (!stopping.aborted) log.error({ err: error }, 'The worker could not look for jobs');
  }

  async function look(): Promise<void> {
    const { rows } = await boss.getDb().executeSql(WAITING);
    for (const name of new Set((rows as { name: string }[]).map((row) => row.name))) {
      if (name !== LOST) onWaiting(name);
      else
        supervising ??= boss
          .supervise()
          .catch(report)
          .finally(() => (supervising = undefined));
    }
  }

  void (async () => {
    while (!stopping.aborted) {
      // Made before the look, so that a wake during it is not lost.
      const woken = new Promise<void>((resolve) => (wake = resolve));
      await look().catch(report);
      const timer = setTimeout(wake, LOOK_MS);
      await woken;
      clearTimeout(timer);
    }
  })();
  return () => wake();
}
