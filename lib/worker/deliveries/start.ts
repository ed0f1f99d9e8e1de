import { setMaxListeners } from 'node:events';
import { store } from '../../store/client';
import { log } from '../../store/log';
import { attemptSeconds } from '../../store/settings';
import type { AreaContext } from '../area';
import { LEASE_SECONDS } from '../heartbeat';
import { DELIVERIES } from '../lookout';
import { attemptDelivery } from './attempt';

const RENEW_MS = 500;

/**
 * Takes the next due delivery of every subscription that has none under way. So each receiver is a lane of
 * its own, with one request at a time, and however many hang there is no shared pool for them to fill.
 */
function takeDue(): Promise<{ id: string; attempt: number }[]> {
  return store().$queryRaw`
    UPDATE "Delivery" SET attempt = attempt + 1, "leaseUntil" = now() + make_interval(secs => ${LEASE_SECONDS})
    WHERE id = ANY (ARRAY(
        SELECT due.id FROM "Subscription" s, LATERAL (
          SELECT id FROM "Delivery" WHERE "subscriptionId" = s.id AND "nextAttemptAt" <= now() AND (s.enabled OR manual)
          ORDER BY manual DESC, "nextAttemptAt" LIMIT 1) due
        WHERE s.id NOT IN (SELECT "subscriptionId" FROM "Delivery" WHERE "leaseUntil" > now())))
      -- Tested again on the locked row, which another worker may have taken meanwhile.
      AND "nextAttemptAt" <= now() AND ("leaseUntil" IS NULL OR "leaseUntil" <= now())
    RETURNING id, attempt`;
}

function renewLeases(ids: string[]): Promise<number> {
  return store().$executeRaw`
    UPDATE "Delivery" SET "leaseUntil" = now() + make_interval(secs => ${LEASE_SECONDS})
    WHERE id = ANY (${ids}::text[])
      AND "leaseUntil" < now() + make_interval(secs => ${LEASE_SECONDS / 2})`;
}

function report(error: unknown): void {
  log.error({ err: error }, 'Delivering events met an unexpected error');
}

/** Sends what the outbox holds. A delivery whose worker dies is taken again when its lease runs out. */
export function startDeliveries({ stopping, onWaiting, onStop }: AreaContext): Promise<void> {
  // A bad setting stops the start, not the first delivery.
  attemptSeconds();
  const sending = new Map<string, Promise<void>>();
  let wake = (): void => undefined;
  setMaxListeners(0, stopping);

  async function round(): Promise<void> {
    if (sending.size > 0) await renewLeases([...sending.keys()]);
    for (const taken of await takeDue()) {
      const attempt = attemptDelivery(taken, stopping).catch(report);
      sending.set(
        taken.id,
        attempt.then(() => {
          sending.delete(taken.id);
          wake();
        }),
      );
    }
  }

  const running = (async () => {
    while (!stopping.aborted) {
      // Made before the round, so that a wake during it is not lost.
      const woken = new Promise<void>((resolve) => (wake = resolve));
      await round().catch(report);
      const timer = sending.size > 0 ? setTimeout(wake, RENEW_MS) : undefined;
      await woken;
      clearTimeout(timer);
    }
    await Promise.all(sending.values());
  })();
  onWaiting(DELIVERIES, () => wake());
  onStop(() => {
    wake();
    return running;
  });
  return Promise.resolve();
}
