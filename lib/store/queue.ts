import { createHash } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type pg from 'pg';
import { type ConstructorOptions, fromPrisma, PgBoss, type Queue, type SendOptions } from 'pg-boss';
import type { Transaction } from './client';
import { StoreClient } from './connection';
import { log } from './log';
import { perProcess } from './per-process';
import { storeUrl } from './settings';

export interface Ticket {
  id: string;
}

/** A worker that misses its heartbeats for this long loses its job to another. */
const HEARTBEAT_SECONDS = 10;
const LONGEST_JOB_SECONDS = 86_399;
const lasting = { heartbeatSeconds: HEARTBEAT_SECONDS, expireInSeconds: LONGEST_JOB_SECONDS };
/** For short jobs that are safe to repeat and must not be lost. */
const insistent = {
  heartbeatSeconds: HEARTBEAT_SECONDS,
  retryLimit: 10_000,
  retryDelay: 2,
  deleteAfterSeconds: 600,
};

/** Every queue, in the order of creation: a dead-letter queue comes before those that name it. */
const queues = {
  /** Receives the jobs whose workers died too often. */
  abandoned: { retryLimit: 100, retryDelay: 5 },
  slices: { ...lasting, retryLimit: 0 },
  runs: { ...lasting, retryLimit: 5, deadLetter: 'abandoned' },
  reconciliations: { ...lasting, retryLimit: 5, deadLetter: 'abandoned' },
  workflows: { ...lasting, retryLimit: 5, deadLetter: 'abandoned' },
  firings: insistent,
  /** The passes of firings that wait for work of their own. */
  'blocking-firings': { ...insistent, ...lasting },
  'platform-events': insistent,
} satisfies Record<string, Omit<Queue, 'name'>>;

type ListedQueue = keyof typeof queues;
export type QueueName = ListedQueue | `${ListedQueue}_${string}`;

const boss = perProcess<Promise<PgBoss>>('queue');

/** Lets the process that holds the site wake its own worker, which would otherwise wait for its next poll. */
export const enqueued = (perProcess<EventEmitter>('enqueued').value ??= new EventEmitter());

async function provide(started: PgBoss, name: string, options: Omit<Queue, 'name'>): Promise<void> {
  await started.createQueue(name, options);
  // A send looks its queue up on another connection, which inside a transaction would wait for ever on the embedded store.
  await started.findJobs(name, { id: crypto.randomUUID() });
}

async function start(supervise: boolean): Promise<PgBoss> {
  const pool: pg.PoolConfig = { max: 4, idleTimeoutMillis: 60_000, Client: StoreClient };
  const started = new PgBoss({
    ...(pool as Pick<ConstructorOptions, 'max'>),
    connectionString: storeUrl(),
    supervise,
    schedule: false,
    // The worker's lookout asks for a pass as soon as a job has lost its worker.
    superviseIntervalSeconds: 600,
    monitorIntervalSeconds: 1,
    // Neither flows nor the list of instances is used, and each would cost an idle store a write every few seconds.
    flowIntervalSeconds: 3600,
    registerInstance: false,
  });
  started.on('error', (error) => log.error({ err: error }, 'The queue met an error'));
  await started.start();
  for (const [name, options] of Object.entries(queues)) await provide(started, name, options);
  return started;
}

/** The first call decides whether this process also watches for dead workers. */
export function queue({ supervise = false } = {}): Promise<PgBoss> {
  return (boss.value ??= start(supervise));
}

/** Makes sure of a queue that is set up like `like`, for the workers with one label. Call it outside a transaction. */
export async function labelledQueue(like: ListedQueue, label: string | null): Promise<QueueName> {
  if (label === null) return like;
  const name = `${like}_${createHash('sha256').update(label).digest('hex').slice(0, 16)}` as const;
  await provide(await queue(), name, queues[like]);
  return name;
}

export async function closeQueue(): Promise<void> {
  // A job that is just finishing may still send, and must not start a second queue to do so.
  await (await boss.value)?.stop({ graceful: true, timeout: 5000 });
  boss.value = undefined;
}

/** Queues a job in the transaction that stores its subject, so that neither exists without the other. */
export async function enqueue(
  transaction: Transaction,
  name: QueueName,
  ticket: Ticket,
  group?: string,
  options: Omit<SendOptions, 'db' | 'group'> = {},
): Promise<void> {
  const grouped = group === undefined ? {} : { group: { id: group } };
  await (await queue()).send(name, ticket, { ...options, ...grouped, db: fromPrisma(transaction) });
}
