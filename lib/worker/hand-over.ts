import { queue, type QueueName } from '../store/queue';
import { ShuttingDown } from './heartbeat';

/** Work that has begun goes before work that was turned away, and that before new work. */
const PRIORITY = { begun: 2, early: 1 };

/** Queues a job afresh, so that it spends none of the retries that are meant for crashes. */
export async function requeue(
  name: QueueName,
  id: string,
  group: string,
  why: keyof typeof PRIORITY,
): Promise<void> {
  const options = {
    group: { id: group },
    priority: PRIORITY[why],
    ...(why === 'early' && { startAfter: 1 }),
  };
  await (await queue()).send(name, { id }, options);
}

/** A worker that stops passes its job on at once, however often that happens to one job. */
export async function handOverOnStop(
  work: Promise<void>,
  signal: AbortSignal,
  passOn: () => Promise<void>,
): Promise<void> {
  await work.catch((error: Error) =>
    signal.reason instanceof ShuttingDown ? passOn() : Promise.reject(error),
  );
}
