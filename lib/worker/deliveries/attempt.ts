import { once } from 'node:events';
import { isRowproofError } from '../../core/errors';
import type { Attempt } from '../../core/events/views';
import { countOf } from '../../core/wording';
import { toCloudEvent } from '../../operations/events/cloud-event';
import { attemptsOf } from '../../operations/subscriptions/subscription';
import { type Event, store, type Subscription } from '../../store/client';
import { attemptSeconds } from '../../store/settings';
import type { Claim } from '../claim';
import { sendMail } from './mail';
import { pauseAfter, reasonOf, type SendResult } from './result';
import { sendWebhook } from './webhook';

const LONGEST_ERROR = 500;

function failure(error: unknown): SendResult {
  return {
    responseStatus: null,
    error: reasonOf(error),
    final: isRowproofError(error) && error.code === 'FORBIDDEN',
  };
}

/** Gives null if the worker stops first. A look-up and a mail cannot be aborted, so they are only left behind. */
async function send(
  subscription: Subscription,
  event: Event,
  earlier: Attempt[],
  stopping: AbortSignal,
): Promise<SendResult | null> {
  if (stopping.aborted) return null;
  const ended = new AbortController();
  const end = (): void => ended.abort();
  const timer = setTimeout(end, attemptSeconds() * 1000);
  stopping.addEventListener('abort', end);
  const sent =
    subscription.channel === 'email'
      ? sendMail(subscription, toCloudEvent(event), earlier)
      : sendWebhook(subscription, toCloudEvent(event), ended.signal);
  try {
    return await Promise.race([
      once(ended.signal, 'abort').then(() =>
        stopping.aborted
          ? null
          : { responseStatus: null, error: `No answer came within ${countOf(attemptSeconds(), 'second')}.` },
      ),
      sent.catch(failure),
    ]);
  } finally {
    clearTimeout(timer);
    stopping.removeEventListener('abort', end);
  }
}

/** Makes one attempt at a delivery, and records how it ended. */
export async function attemptDelivery(claim: Claim): Promise<void> {
  const id = claim.job.subjectId;
  const delivery = await store().delivery.findUnique({
    where: { id },
    include: { subscription: true, event: true },
  });
  if (!delivery) return;
  const began = new Date();
  const earlier = attemptsOf(delivery);
  const result = await send(delivery.subscription, delivery.event, earlier, claim.signal);
  if (!result) throw claim.signal.reason;

  const attempts: Attempt[] = [
    ...earlier,
    {
      at: began.toISOString(),
      milliseconds: Date.now() - began.getTime(),
      responseStatus: result.responseStatus,
      error: result.error?.slice(0, LONGEST_ERROR) ?? null,
      accepted: result.accepted,
      refused: result.refused,
    },
  ];
  const pause = result.error === null || delivery.manual ? null : pauseAfter(attempts.length, result);
  const status = result.error === null ? 'DELIVERED' : pause === null ? 'FAILED' : 'PENDING';
  await claim.release(async (transaction) => {
    // No pause makes the time null.
    await transaction.$executeRaw`
      UPDATE "Delivery" SET status = ${status}, attempts = ${JSON.stringify(attempts)},
        "nextAttemptAt" = now() + make_interval(secs => ${pause}::float8)
      WHERE id = ${id}`;
    return pause === null ? undefined : { seconds: pause };
  });
}
