import type { Failure } from '../core/errors';
import type { Timing } from '../core/scheduler/timing';
import type { Caller } from '../operations/operation';
import { setTicks } from '../operations/scheduler/cron';
import { cancelWorkflow } from '../operations/workflows/control';
import { fromJson, store } from '../store/client';
import { queue } from '../store/queue';
import { abandonRun } from './lead-run';
import { abandonReconciliation } from './reconcile-job';
import { endFiring } from './scheduler/end';

const INTERRUPTED: Failure = {
  code: 'WORKER_LOST',
  message: 'It was under way when the backup that this store was restored from was taken. Start it again.',
};

const RESTORER: Caller = { id: '', email: 'rowproof restore', role: 'SUPER_ADMIN' };

/**
 * A backup does not hold the queue. So this sets the schedules going again, and ends the work that
 * was under way: nobody expects a restore to write to a target. Returns how many jobs it ended.
 */
export async function afterRestore(): Promise<number> {
  await queue();
  for (const { id, timing } of await store().automation.findMany({ where: { enabled: true } })) {
    if (timing === null) continue;
    await store().$transaction(async (transaction) => {
      const nextRunAt = await setTicks(transaction, id, fromJson<Timing>(timing));
      await transaction.automation.updateMany({ where: { id }, data: { nextRunAt } });
    });
  }

  const active = { where: { status: { in: ['PENDING', 'RUNNING'] } }, select: { id: true } };
  const firings = await store().firing.findMany({ where: { endedAt: null } });
  for (const firing of firings) {
    const ending = { status: 'failed', message: INTERRUPTED.message, warning: null } as const;
    await store().$transaction((transaction) => endFiring(transaction, firing, ending));
  }
  // Cancelling a workflow removes the runs of its unfinished tables.
  const workflows = await store().workflow.findMany(active);
  for (const { id } of workflows) await cancelWorkflow(RESTORER, { id });
  const runs = await store().run.findMany(active);
  for (const { id } of runs) await abandonRun(id, INTERRUPTED);
  const reconciliations = await store().reconciliation.findMany(active);
  for (const { id } of reconciliations) await abandonReconciliation(id, INTERRUPTED);
  return firings.length + workflows.length + runs.length + reconciliations.length;
}
