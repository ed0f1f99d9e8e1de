import { dataOf } from '../../operations/events/cloud-event';
import { lockAutomation } from '../../operations/scheduler/automation';
import { fire } from '../../operations/scheduler/firing';
import { type Event, type Firing, store } from '../../store/client';

/** The firing that raised an event, or that started what raised it. */
async function originOf(event: Event): Promise<Pick<Firing, 'automationId' | 'causedBy'> | null> {
  // A person may reconcile a run that a flow started.
  const id = dataOf(event).reconciliationId ?? event.subject;
  if (id === null) return null;
  const select = { automationId: true, causedBy: true };
  const start = await store().firingStart.findFirst({
    where: { startedId: id },
    select: { firing: { select } },
  });
  return start?.firing ?? store().firing.findUnique({ where: { id }, select });
}

/** Fires the flows that listen for an event, once each, but none that led to it. */
export async function fireFlows(eventId: string): Promise<void> {
  const event = await store().event.findUnique({ where: { id: eventId } });
  if (!event) return;
  const flows = await store().automation.findMany({
    where: {
      enabled: true,
      eventType: event.type,
      OR: [{ eventPipelineId: null }, { eventPipelineId: event.pipelineId }],
      createdAt: { lte: event.createdAt },
    },
    select: { id: true },
  });
  if (flows.length === 0) return;
  const origin = await originOf(event);
  const causedBy = [...(origin?.causedBy ?? []), ...(origin?.automationId ? [origin.automationId] : [])];

  for (const { id } of flows) {
    await store().$transaction(async (transaction) => {
      const flow = await lockAutomation(transaction, id);
      if (!flow?.enabled) return;
      if (causedBy.includes(id)) {
        const where = { automationId: id, status: { not: 'queued' } };
        const last = await transaction.firing.findFirst({
          where,
          orderBy: { firedAt: 'desc' },
          select: { id: true },
        });
        if (last) await transaction.firing.updateMany({ where: last, data: { skipped: { increment: 1 } } });
      } else if (
        (await transaction.firing.count({ where: { automationId: id, eventIds: { has: eventId } } })) === 0
      ) {
        await fire(transaction, flow, { source: 'platform_event', eventIds: [eventId], causedBy });
      }
    });
  }
}
