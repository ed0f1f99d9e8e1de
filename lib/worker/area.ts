import type { PgBoss, WorkOptions } from 'pg-boss';
import type { QueueName } from '../store/queue';
import type { DELIVERIES, SCHEDULES } from './lookout';

export interface WorkerSettings {
  /** How many tables or partitions of workflows it validates at once. */
  concurrency: number;
  /** It also takes the workflows that ask for this label. */
  affinity: string | null;
}

export interface AreaContext {
  settings: WorkerSettings;
  boss: PgBoss;
  /** The module that a scanning thread runs. */
  threadEntry: string;
  /** Aborts when the worker stops. */
  stopping: AbortSignal;
  /** Handles a queue's tickets, `localConcurrency` at a time. */
  work: (
    name: QueueName,
    options: Pick<WorkOptions, 'localConcurrency' | 'groupConcurrency'>,
    handle: (id: string, signal: AbortSignal) => Promise<unknown>,
  ) => Promise<void>;
  /** Calls `listener` whenever the lookout sees work due under that name. */
  onWaiting: (name: QueueName | typeof DELIVERIES | typeof SCHEDULES, listener: () => void) => void;
  /** The worker waits for `finish` before it closes the store. */
  onStop: (finish: () => Promise<unknown>) => void;
}

/** Starts one part of a worker. */
export type Area = (context: AreaContext) => Promise<void>;
