import type { PgBoss, WorkOptions } from 'pg-boss';
import type { QueueName } from '../store/queue';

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
  /** Handles a queue's tickets, and resolves to pg-boss's id of the handler. It also looks for jobs whenever the worker is woken. */
  work: (
    name: QueueName,
    options: WorkOptions,
    handle: (id: string, signal: AbortSignal) => Promise<unknown>,
  ) => Promise<string>;
  /** Calls `listener` when the site has changed something, so that a job may be waiting. */
  onWake: (listener: () => void) => void;
  /** The worker waits for `finish` before it closes the store. */
  onStop: (finish: () => Promise<unknown>) => void;
}

/** Starts one part of a worker. */
export type Area = (context: AreaContext) => Promise<void>;
