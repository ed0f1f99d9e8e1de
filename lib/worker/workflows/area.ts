import type { Failure } from '../../core/errors';
import { labelledQueue } from '../../store/queue';
import type { AreaContext } from '../area';
import { Superseded } from '../heartbeat';
import { AccessPool } from './access-pool';
import { workOnPartition } from './partition-job';
import { workOnTable } from './table-job';
import type { Job } from './ticket';

async function follow(job: Job): Promise<void> {
  try {
    while ((await workOnTable(job)) ?? (await workOnPartition(job))) job.signal.throwIfAborted();
  } catch (error) {
    // Any other error sends the job back to the queue.
    if (!(error instanceof Superseded)) throw error;
  }
}

/** Records that a ticket's table or partition has no verdict. */
export function abandonTicket(ticket: string, failure: Failure): Promise<void> {
  return follow({ ticket, signal: new AbortController().signal, via: failure });
}

/** Each lane does one job at a time, from the common queue or from that of the worker's label. */
export async function startWorkflows({ work, settings, onStop }: AreaContext): Promise<void> {
  const names = new Set([
    await labelledQueue('workflows', null),
    await labelledQueue('workflows', settings.affinity),
  ]);
  for (let lane = 0; lane < settings.concurrency; lane++) {
    const via = new AccessPool();
    let busy: Promise<unknown> = Promise.resolve();
    onStop(() => busy.then(() => via.close()));
    for (const name of names) {
      await work(name, {}, (ticket, signal) => {
        const done = busy.then(() => follow({ ticket, signal, via }));
        busy = done.catch(() => undefined);
        return done;
      });
    }
  }
}
