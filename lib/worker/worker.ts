import { closeQueue, queue, type Ticket } from '../store/queue';
import type { Area, AreaContext } from './area';
import { ShuttingDown } from './heartbeat';
import { startRuns } from './run-area';

export interface Worker {
  /** Looks for jobs now, without waiting for the next poll. */
  wake(): void;
  /** Stops its queries and hands its jobs back to the queue. */
  stop(): Promise<void>;
}

const areas: Area[] = [startRuns];

export async function startWorker(threadEntry: string): Promise<Worker> {
  const boss = await queue({ supervise: true });
  const stopping = new AbortController();
  const wakers: (() => void)[] = [];
  const finishers: (() => Promise<unknown>)[] = [];
  const context: AreaContext = {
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

  return {
    wake: () => wakers.forEach((wake) => wake()),
    async stop() {
      const closed = closeQueue();
      stopping.abort(new ShuttingDown());
      await Promise.allSettled(finishers.map((finish) => finish()));
      await closed;
    },
  };
}
