import { lockAutomation, timingOf } from '../../operations/scheduler/automation';
import { planFiring } from '../../operations/scheduler/cron';
import { fire } from '../../operations/scheduler/firing';
import { store } from '../../store/client';

/** The worker that sends a tick only estimates the store's clock. */
const EARLY_MS = 1000;

/**
 * Fires a job whose next firing was due when the tick was sent. So ticks that piled up, a tick of an
 * earlier timing and the second tick of a repeated hour all do nothing. Both times are the store's.
 */
export async function tick(id: string, sentAt: Date, now: Date): Promise<void> {
  await store().$transaction(async (transaction) => {
    const job = await lockAutomation(transaction, id);
    if (!job?.nextRunAt || job.nextRunAt.getTime() > sentAt.getTime() + EARLY_MS) return;
    const from = now > job.nextRunAt ? now : job.nextRunAt;
    const nextRunAt = await planFiring(transaction, id, timingOf(job), from);
    await transaction.automation.update({ where: { id }, data: { nextRunAt }, select: { id: true } });
    if (await fire(transaction, job, { source: 'schedule' })) return;
    await transaction.firing.updateMany({
      where: { automationId: id, endedAt: null },
      data: { skipped: { increment: 1 } },
    });
  });
}
