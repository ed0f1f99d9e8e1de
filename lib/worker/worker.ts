import { EventEmitter } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { isStoreFull } from '../store/outage';
import { closeQueue, enqueued, queue, type Ticket } from '../store/queue';
import { awaitRoom } from '../store/room';
import type { Area, AreaContext, WorkerSettings } from './area';
import { startDeliveries } from './deliveries/start';
import { ShuttingDown } from './heartbeat';
import { startLookout, WHEN_WOKEN } from './lookout';
import { startRuns } from './run-area';
import { startScheduler } from './scheduler/area';
import { startUpkeep } from './upkeep';
import { startWorkflows } from './workflows/area';

export interface Worker {
  /** Looks for jobs now, without waiting for the lookout's next round. */
  wake(): void;
  /** Stops its queries and hands its jobs back to the queue. */
  stop(): Promise<void>;
}

const areas: Area[] = [startRuns, startWorkflows, startScheduler, startDeliveries, startUpkeep];

const RETRY_PAUSE_MS = 1000;

/** A job has few retries, which must not all be spent on one fault. */
async function failLater(error: unknown, signal: AbortSignal): Promise<never> {
  await setTimeout(RETRY_PAUSE_MS, undefined, { signal }).catch(() => undefined);
  if (isStoreFull(error)) await awaitRoom(signal);
  throw error;
}

export async function startWorker(threadEntry: string, settings: WorkerSettings): Promise<Worker> {
  const boss = await queue({ supervise: true });
  const stopping = new AbortController();
  const waiting = new EventEmitter().setMaxListeners(0);
  const wake = startLookout(boss, stopping.signal, (name) => waiting.emit(name));
  const finishers: (() => Promise<unknown>)[] = [];
  const context: AreaContext = {
    settings,
    boss,
    threadEntry,
    stopping: stopping.signal,
    async work(name, { localConcurrency = 1, ...options }, handle) {
      // pg-boss can wake only the first of the handlers that one call makes.
      for (let lane = 0; lane < localConcurrency; lane++) {
        const id: string = await boss.work<Ticket>(name, { ...WHEN_WOKEN, ...options }, async (jobs) => {
          for (const job of jobs) {
            const signal = AbortSignal.any([stopping.signal, job.signal]);
            await handle(job.data.id, signal).catch((error: unknown) => failLater(error, signal));
          }
          // Another job may be waiting, or have been queued by this one.
          boss.notifyWorker(id);
          wake();
        });
        waiting.on(name, () => boss.notifyWorker(id));
      }
    },
    onWaiting: (name, listener) => void waiting.on(name, listener),
    onStop: (finish) => void finishers.push(finish),
  };
  for (const start of areas) await start(context);
  enqueued.on('job', wake);
  wake();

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
