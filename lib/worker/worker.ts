import type { WorkOptions } from 'pg-boss';
import type { Failure } from '../core/errors';
import { RUNS_AT_ONCE } from '../operations/runs/run';
import { closeQueue, queue, type QueueName, type Ticket } from '../store/queue';
import { ShuttingDown } from './heartbeat';
import { helpRun } from './help-run';
import { abandonRun, leadRun } from './lead-run';
import { abandonReconciliation, runReconciliation } from './reconcile-job';

export interface Worker {
  /** Looks for jobs now, without waiting for the next poll. */
  wake(): void;
  /** Stops its queries and hands its jobs back to the queue. */
  stop(): Promise<void>;
}

const LOST: Failure = {
  code: 'WORKER_LOST',
  message: 'The worker stopped each time it took this job. Its log may say why. Start the job again.',
};

export async function startWorker(threadEntry: string): Promise<Worker> {
  const boss = await queue({ supervise: true });
  const stopping = new AbortController();
  const work = (
    name: QueueName,
    options: WorkOptions,
    handle: (id: string, signal: AbortSignal) => Promise<unknown>,
  ): Promise<string> =>
    boss.work<Ticket>(name, { pollingIntervalSeconds: 1, ...options }, async (jobs) => {
      for (const { data, signal } of jobs) await handle(data.id, AbortSignal.any([stopping.signal, signal]));
    });

  const woken = [
    await work('runs', { localConcurrency: RUNS_AT_ONCE, groupConcurrency: RUNS_AT_ONCE }, (id, signal) =>
      leadRun(id, threadEntry, signal),
    ),
    await work('reconciliations', { localConcurrency: 3, groupConcurrency: 1 }, runReconciliation),
  ];
  await work('slices', { pollingIntervalSeconds: 0.5 }, (id, signal) => helpRun(id, threadEntry, signal));
  await work('abandoned', { pollingIntervalSeconds: 5 }, (id) =>
    abandonRun(id, LOST).then(() => abandonReconciliation(id, LOST)),
  );

  return {
    wake: () => woken.forEach((id) => boss.notifyWorker(id)),
    async stop() {
      const closed = closeQueue();
      stopping.abort(new ShuttingDown());
      await closed;
    },
  };
}
