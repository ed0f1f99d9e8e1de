/** One small query looks for work on behalf of every queue, the schedules and the outbox, so that an idle worker costs next to nothing. */
import type { PgBoss } from 'pg-boss';
import { log } from '../store/log';
import { isEmbedded, storeUrl } from '../store/settings';

/**
 * Work that is under way may queue more at any moment, and so may the other sites of a PostgreSQL store.
 * The embedded store has only one site, which wakes its worker.
 */
const PAUSE_MS = { busy: 500, shared: 1000, embedded: 5000 };

/** For a handler of the queue, which the lookout wakes, and which need hardly ever poll by itself. */
export const WHEN_WOKEN = { pollingIntervalSeconds: 300 };

/** These stand among the names of the queues. */
export const DELIVERIES = 'deliveries';
export const SCHEDULES = 'schedules';
/** An active job falls due when its worker has missed its heartbeats. */
const ACTIVE = 'active';

/** For each name that has work, the milliseconds until the first of it is due. */
const WAITS = `
  SELECT name, (extract(epoch FROM min(due) - now()) * 1000)::float8 AS wait FROM (
    SELECT CASE WHEN state = 'active' THEN '${ACTIVE}' ELSE name END AS name,
      CASE WHEN state = 'active' THEN heartbeat_on + make_interval(secs => heartbeat_seconds) ELSE start_after END AS due
    FROM pgboss.job WHERE state IN ('created', 'retry', 'active')
    UNION ALL SELECT '${SCHEDULES}', "nextRunAt" FROM "Automation" WHERE enabled
    UNION ALL SELECT '${DELIVERIES}', (
      SELECT min("nextAttemptAt") FROM "Delivery" WHERE "subscriptionId" = s.id AND "nextAttemptAt" IS NOT NULL AND (s.enabled OR manual))
    FROM "Subscription" s
  ) waiting WHERE due IS NOT NULL GROUP BY name`;

/**
 * Calls `onDue` with each name that has work due, until `stopping` aborts. It answers whether this worker takes such work.
 * Returns the function that looks at once.
 */
export function startLookout(
  boss: PgBoss,
  stopping: AbortSignal,
  onDue: (name: string) => boolean,
): () => void {
  const idle = PAUSE_MS[isEmbedded(storeUrl()) ? 'embedded' : 'shared'];
  let wake = (): void => undefined;
  let supervising: Promise<void> | undefined;

  function report(error: unknown): void {
    if (!stopping.aborted) log.error({ err: error }, 'The worker could not look for jobs');
  }

  function pauseFor({ name, wait }: { name: string; wait: number }): number {
    if (name !== ACTIVE) return wait > 0 ? wait : onDue(name) ? PAUSE_MS.busy : idle;
    if (wait < 0)
      supervising ??= boss
        .supervise()
        .catch(report)
        .finally(() => (supervising = undefined));
    return PAUSE_MS.busy;
  }

  void (async () => {
    while (!stopping.aborted) {
      // Made before the look, so that a wake during it is not lost.
      const woken = new Promise<void>((resolve) => (wake = resolve));
      const found = await boss.getDb().executeSql(WAITS).catch(report);
      const pauses = found && !stopping.aborted ? found.rows.map(pauseFor) : [PAUSE_MS.shared];
      const timer = setTimeout(wake, Math.ceil(Math.min(idle, ...pauses)));
      await woken;
      clearTimeout(timer);
    }
  })();
  return () => wake();
}
