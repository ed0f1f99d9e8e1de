import { EventEmitter } from 'node:events';
import { fromPrisma, PgBoss } from 'pg-boss';
import type { Transaction } from './client';
import { log } from './log';
import { perProcess } from './per-process';
import { storeUrl } from './settings';

/** `abandoned` receives the runs and reconciliations whose workers died too often. */
export type QueueName = 'runs' | 'slices' | 'reconciliations' | 'abandoned';

export interface Ticket {
  id: string;
}

/** A worker that misses its heartbeats for this long loses its job to another. */
const HEARTBEAT_SECONDS = 10;
const LONGEST_JOB_SECONDS = 86_399;

const boss = perProcess<Promise<PgBoss>>('queue');

/** Lets the process that holds the site wake its own worker, which would otherwise wait for its next poll. */
export const enqueued = (perProcess<EventEmitter>('enqueued').value ??= new EventEmitter());

async function start(supervise: boolean): Promise<PgBoss> {
  const started = new PgBoss({
    connectionString: storeUrl(),
    max: 4,
    supervise,
    schedule: false,
    superviseIntervalSeconds: 2,
    monitorIntervalSeconds: 2,
  });
  started.on('error', (error) => log.error({ err: error }, 'The queue met an error'));
  await started.start();
  const lasting = { heartbeatSeconds: HEARTBEAT_SECONDS, expireInSeconds: LONGEST_JOB_SECONDS };
  await started.createQueue('abandoned', { retryLimit: 100, retryDelay: 5 });
  await started.createQueue('slices', { ...lasting, retryLimit: 0 });
  for (const name of ['runs', 'reconciliations'])
    await started.createQueue(name, { ...lasting, retryLimit: 5, deadLetter: 'abandoned' });
  // A send looks its queue up on another connection, which inside a transaction would wait for ever on the embedded store.
  for (const name of ['runs', 'reconciliations']) await started.findJobs(name, { id: crypto.randomUUID() });
  return started;
}

/** The first call decides whether this process also watches for dead workers. */
export function queue({ supervise = false } = {}): Promise<PgBoss> {
  return (boss.value ??= start(supervise));
}

export async function closeQueue(): Promise<void> {
  const started = boss.value;
  boss.value = undefined;
  await (await started)?.stop({ graceful: true, timeout: 5000 });
}

/** Queues a job in the transaction that stores its subject, so that neither exists without the other. */
export async function enqueue(
  transaction: Transaction,
  name: QueueName,
  ticket: Ticket,
  group: string,
): Promise<void> {
  await (await queue()).send(name, ticket, { db: fromPrisma(transaction), group: { id: group } });
}
