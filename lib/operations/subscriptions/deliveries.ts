import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { TEST_EVENT_TYPE } from '../../core/events/catalog';
import { deliverySchema, type DeliveryView } from '../../core/events/views';
import { store, type Transaction } from '../../store/client';
import { enqueue } from '../../store/jobs';
import { attemptSeconds } from '../../store/settings';
import { deliveryJob } from '../events/raise';
import { byId, found, idSchema, pageOf, paging } from '../inputs';
import { readPage } from '../listing';
import { defineOperation } from '../operation';
import {
  type Channel,
  channels,
  findSubscription,
  newestFirst,
  toDeliveryView,
  withEvent,
} from './subscription';

const SPARE_SECONDS = 30;

async function queueManual(
  transaction: Transaction,
  subscriptionId: string,
  eventId: string,
): Promise<string> {
  const data = { id: randomUUID(), subscriptionId, eventId, manual: true };
  await transaction.delivery.createMany({ data });
  await enqueue(transaction, [{ ...deliveryJob(data), ownerId: null, priority: 1 }]);
  return data.id;
}

/** A worker sends it, as it does every event. If none has by the deadline, the answer is still `PENDING`. */
async function resultOf(id: string): Promise<DeliveryView> {
  // Enough for an attempt that is under way, and then for this one.
  const deadline = Date.now() + (2 * attemptSeconds() + SPARE_SECONDS) * 1000;
  for (let pause = 25; ; pause = Math.min(pause * 1.5, 500)) {
    await setTimeout(pause);
    const stored = await store().delivery.findUnique({ where: { id }, include: withEvent });
    const delivery = found(stored, 'delivery', id);
    if (delivery.status !== 'PENDING' || Date.now() > deadline) return toDeliveryView(delivery);
  }
}

function operationsOf(channel: Channel) {
  const { noun, Name } = channels[channel];
  return {
    listDeliveries: defineOperation({
      name: `list${Name}Deliveries`,
      summary: `Read the delivery log of one ${noun}, newest first`,
      permission: 'configure',
      input: byId.extend(paging),
      output: pageOf(deliverySchema),
      async run({ id, ...page }) {
        const where = { subscriptionId: (await findSubscription(channel, id)).id };
        const query = { where, include: withEvent, orderBy: newestFirst };
        return readPage(store().delivery, query, page, toDeliveryView);
      },
    }),
    test: defineOperation({
      name: `test${Name}`,
      summary: `Send a test event to one ${noun}, once, and wait for the result`,
      permission: 'configure',
      input: byId,
      output: deliverySchema,
      async run({ id }, { caller, write }) {
        const { name } = await findSubscription(channel, id);
        const data = {
          id: randomUUID(),
          type: TEST_EVENT_TYPE,
          severity: 'INFO',
          source: '/settings/notifications',
          title: `Test of the ${noun} "${name}"`,
          message: `${caller.email} sent this to check that events arrive.`,
          link: '/settings/notifications',
          data: '{}',
        };
        const queued = await write(id, `Tested the ${noun} "${name}"`, async (transaction) =>
          queueManual(transaction, id, (await transaction.event.create({ data })).id),
        );
        return resultOf(queued);
      },
    }),
    resend: defineOperation({
      name: `resend${Name}Delivery`,
      summary: "Send a delivery's event again, once and with the same id, and wait for the result",
      permission: 'configure',
      input: byId.extend({ deliveryId: idSchema }),
      output: deliverySchema,
      async run({ id, deliveryId }, { write }) {
        const { name } = await findSubscription(channel, id);
        const earlier = await store().delivery.findUnique({ where: { id: deliveryId, subscriptionId: id } });
        const { eventId } = found(earlier, 'delivery', deliveryId);
        const queued = await write(id, `Sent an event again to the ${noun} "${name}"`, (transaction) =>
          queueManual(transaction, id, eventId),
        );
        return resultOf(queued);
      },
    }),
  };
}

export const deliveryOperations = { webhook: operationsOf('webhook'), email: operationsOf('email') };
