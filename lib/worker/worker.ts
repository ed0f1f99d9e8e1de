import { closeQueue, enqueued, queue, type Ticket } from '../store/queue';
import type { Area, AreaContext, WorkerSettings } from './area';
import { startDeliveries } from './deliveries/start';
import { ShuttingDown } from './heartbeat';
import { startRuns } from './run-area';
import { startScheduler } from './scheduler/area';
import { startUpkeep } from './upkeep';
import { startWorkflows } from './workflows/area';

export interface Worker {
  /** Looks for jobs now, without waiting for the next poll. */
  wake(): void;
  /** Stops its queries and hands its jobs back to the queue. */
  stop(): Promise<void>;
}

const areas: Area[] = [startRuns, startWorkflows, startScheduler, startDeliveries, startUpkeep];

export async function startWorker(threadEntry: string, settings: WorkerSettings): Promise<Worker> {
  const boss = await queue({ supervise: true });
  const stopping = new AbortController();
  const wakers: (() => void)[] = [];
  const finishers: (() => Promise<unknown>)[] = [];
  const context: AreaContext = {
    settings,
    boss,
    threadEntry,
    stopping: stopping.signal,
    async work(name, options, handle) {
      const id = await boss.work<Ticket>(name, { pollingIntervalSeconds: 1, ...options }, async (jobs) => {
        for (const { data, signal } of jobs)
          await handle(data.id, AbortSignal.any([stopping.signal, signal]));
      });
      wakers.push(() => boss.notifyWorker(id));
      return id;
    },
    onWake: (listener) => void wakers.push(listener),
    onStop: (finish) => void finishers.push(finish),
  };
  for (const start of areas) await start(context);
  const wake = (): void => wakers.forEach((waker) => waker());
  enqueued.on('job', wake);

  return {
    wake,
    async stop() {
      const closed = closeQueue();
      stopping.abort(new ShuttingDown());
      await Promise.allSettled(finishers.map((finish) => finish()));
      await closed;
    },
  };
}
