import type { Job, JobResult } from 'pg-boss';
import { log } from '../../store/log';
import { enqueued, type QueueName, type Ticket } from '../../store/queue';
import { waits } from '../../store/settings';
import type { Area } from '../area';
import { SCHEDULES, WHEN_WOKEN } from '../lookout';
import { advanceFiring } from './advance';
import { fireFlows } from './flows';
import { tickDue } from './tick';

const BLOCKING_AT_ONCE = 2;

export const startScheduler: Area = async ({ boss, onWaiting, onStop, work }) => {
  // A bad setting stops the start, not the first firing.
  waits();

  /** For handlers that wait for nothing, so that one poller serves any number of firings. */
  async function workInBatches(name: QueueName, handle: (job: Job<Ticket>) => Promise<void>): Promise<void> {
    const options = {
      batchSize: 50,
      burstWhenBatchFull: true,
      perJobResults: true,
    } as const;
    const id = await boss.work(name, { ...options, ...WHEN_WOKEN }, async (jobs: Job<Ticket>[]) => {
      const results: JobResult[] = [];
      for (const job of jobs) {
        try {
          await handle(job);
          results.push({ id: job.id, status: 'completed' });
        } catch (error) {
          log.error(
            { err: error, queue: name, id: job.data.id },
            'The scheduler met an error, and will try again',
          );
          results.push({ id: job.id, status: 'failed' });
        }
      }
      enqueued.emit('job');
      return results;
    });
    onWaiting(name, () => boss.notifyWorker(id));
  }

  let ticking: Promise<unknown> | undefined;
  onWaiting(SCHEDULES, () => {
    ticking ??= tickDue()
      .catch((error: unknown) => log.error({ err: error }, 'The schedules could not be read'))
      .then((fired) => {
        ticking = undefined;
        if (fired) enqueued.emit('job');
      });
  });
  onStop(() => Promise.resolve(ticking));

  await workInBatches('firings', ({ data }) => advanceFiring(data.id));
  await workInBatches('platform-events', ({ data }) => fireFlows(data.id));
  await work('blocking-firings', { localConcurrency: BLOCKING_AT_ONCE }, (id) =>
    advanceFiring(id, { mayBlock: true }),
  );
};
