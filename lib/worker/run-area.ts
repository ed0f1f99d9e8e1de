import type { Failure } from '../core/errors';
import { RUN_GROUP, RUNS_AT_ONCE } from '../operations/runs/run';
import { store } from '../store/client';
import type { AreaContext } from './area';
import { handOverOnStop, requeue } from './hand-over';
import { helpRun } from './help-run';
import { abandonRun, leadRun } from './lead-run';
import { abandonReconciliation, runReconciliation } from './reconcile-job';
import { abandonTicket } from './workflows/area';

const LOST: Failure = {
  code: 'WORKER_LOST',
  message: 'The worker stopped each time it took this job. Its log may say why. Start the job again.',
};

export async function startRuns({ work, threadEntry }: AreaContext): Promise<void> {
  await work('runs', { localConcurrency: RUNS_AT_ONCE, groupConcurrency: RUNS_AT_ONCE }, (id, signal) =>
    handOverOnStop(leadRun(id, threadEntry, signal), signal, () => requeue('runs', id, RUN_GROUP, 'begun')),
  );
  await work('reconciliations', { localConcurrency: 3, groupConcurrency: 1 }, (id, signal) =>
    handOverOnStop(runReconciliation(id, signal), signal, async () => {
      const job = await store().reconciliation.findUniqueOrThrow({
        where: { id },
        select: { targetKey: true },
      });
      await requeue('reconciliations', id, job.targetKey, 'begun');
    }),
  );
  await work('slices', {}, (id, signal) => helpRun(id, threadEntry, signal));
  await work('abandoned', {}, (id) =>
    abandonRun(id, LOST)
      .then(() => abandonReconciliation(id, LOST))
      .then(() => abandonTicket(id, LOST)),
  );
}
