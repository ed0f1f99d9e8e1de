import { z } from 'zod';
import {
  attemptSchema,
  deliverySchema,
  type DeliveryView,
  subscriptionSchema,
  type SubscriptionView,
} from '../../core/events/views';
import { type Prisma, store, type Subscription, type Transaction } from '../../store/client';
import { documentIn } from '../../store/documents';
import { pauseJobs } from '../../store/jobs';
import { unseal } from '../../store/secrets';
import { type Editable, versionOf } from '../edits/editable';
import { changedInterest, eventTypesSchema, pipelineIdsSchema, sortedInterest } from '../events/interest';
import { found, titleSchema } from '../inputs';
import type { Context } from '../operation';
import { viewOf } from '../view';

/** Each channel's name in a sentence, and in the names of its operations. */
export const channels = {
  webhook: { noun: 'webhook', Name: 'Webhook' },
  email: { noun: 'email subscription', Name: 'EmailSubscription' },
} as const;
export type Channel = keyof typeof channels;

export const attemptsOf = documentIn('Delivery', 'attempts', attemptSchema.array());

export const withEvent = { event: { select: { type: true, title: true } } } as const;
export const newestFirst: Prisma.DeliveryOrderByWithRelationInput[] = [{ createdAt: 'desc' }, { id: 'asc' }];

export const subscriptionFields = {
  name: titleSchema.optional(),
  enabled: z.boolean().optional(),
  eventTypes: eventTypesSchema.min(1, 'must name at least one event'),
  pipelineIds: pipelineIdsSchema.optional(),
};

type Changes = Partial<Pick<SubscriptionView, keyof typeof subscriptionFields>>;

const NO_INTEREST = { eventTypes: [], pipelineIds: [] };

export async function findSubscription(
  channel: Channel,
  id: string,
  client: Transaction = store(),
): Promise<Subscription> {
  return found(await client.subscription.findUnique({ where: { id, channel } }), channels[channel].noun, id);
}

/** A webhook's URL is often its credential, so only its host is shown. */
export function editableSubscription(subscription: Subscription): Editable {
  const { id, name, enabled, url, format, sealedSecret, recipients } = subscription;
  const secret = sealedSecret && (unseal(sealedSecret, id) ?? sealedSecret);
  return {
    key: id,
    fields: {
      name,
      enabled,
      ...sortedInterest(subscription),
      host: url && new URL(url).host,
      url,
      format,
      secret,
      recipients,
    },
    secret: /^(?:url|secret)$/,
  };
}

export function toDeliveryView(
  delivery: Prisma.DeliveryGetPayload<{ include: typeof withEvent }>,
): DeliveryView {
  const { type: eventType, title } = delivery.event;
  return viewOf(deliverySchema, { ...delivery, eventType, title, attempts: attemptsOf(delivery) });
}

export async function toSubscriptionView(subscription: Subscription): Promise<SubscriptionView> {
  const last = await store().delivery.findFirst({
    where: { subscriptionId: subscription.id },
    include: withEvent,
    orderBy: newestFirst,
  });
  const version = versionOf(editableSubscription(subscription));
  return viewOf(subscriptionSchema, { ...subscription, lastDelivery: last && toDeliveryView(last), version });
}

/** `own` are the channel's fields, as they are stored. Unless it is given a name, it goes by its `destination`. */
export async function addSubscription(
  { write }: Context,
  { name, enabled, ...interest }: Changes,
  own: { id: string; channel: Channel } & Partial<Subscription>,
  destination: string,
): Promise<Subscription> {
  const data = {
    name: name ?? destination.slice(0, 120),
    enabled,
    ...(await changedInterest(interest, NO_INTEREST)),
    ...own,
  };
  const summary = `Added the ${channels[own.channel].noun} "${data.name}", to ${destination}`;
  return write(own.id, summary, (transaction) => transaction.subscription.create({ data }));
}

/** What waits to be sent goes on waiting while the subscription is off. */
export async function changeSubscription(
  { write }: Context,
  saved: Subscription,
  changes: Changes & Partial<Subscription>,
  summary: string,
): Promise<Subscription> {
  const [{ id }, data] = [saved, { ...changes, ...(await changedInterest(changes, saved)) }];
  return write(id, summary, async (transaction) => {
    if (data.enabled !== undefined) await pauseJobs(transaction, { ownerId: id }, !data.enabled);
    return transaction.subscription.update({ where: { id }, data });
  });
}
