import { lockAutomation, timingOf } from '../../operations/scheduler/automation';
import { firingAfter } from '../../operations/scheduler/cron';
import { fire } from '../../operations/scheduler/firing';
import { store } from '../../store/client';
import { log } from '../../store/log';

/** Fires a job if its next firing is due. So however many ticks were missed, and however many workers come, it fires once. */
export async function tick(id: string, now: Date): Promise<void> {
  await store().$transaction(async (transaction) => {
    const job = await lockAutomation(transaction, id);
    if (!job?.nextRunAt || job.nextRunAt > now) return;
    const nextRunAt = firingAfter(timingOf(job), now);
    await transaction.automation.update({ where: { id }, data: { nextRunAt }, select: { id: true } });
    if (await fire(transaction, job, { source: 'schedule' })) return;
    await transaction.firing.updateMany({
      where: { automationId: id, endedAt: null },
      data: { skipped: { increment: 1 } },
    });
  });
}

/** The store's clock decides, so that the machines' clocks need not agree. False when no job was fired. */
export async function tickDue(): Promise<boolean> {
  const due = await store().$queryRaw<{ id: string; now: Date }[]>`
    SELECT id, now() FROM "Automation" WHERE enabled AND "nextRunAt" <= now() ORDER BY "nextRunAt"`;
  let fired = false;
  for (const { id, now } of due) {
    await tick(id, now).then(
      () => (fired = true),
      (error: unknown) => log.error({ err: error, id }, 'A schedule could not fire, and will be tried again'),
    );
  }
  return fired;
}
