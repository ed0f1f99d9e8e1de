import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { emailSubscriptionSchema, type EmailSubscriptionView } from '../../core/events/views';
import type { Subscription } from '../../store/client';
import { distinct } from '../events/interest';
import { byId } from '../inputs';
import { defineOperation } from '../operation';
import { emailSchema } from '../users/user';
import { deliveryOperations } from './deliveries';
import { manage } from './manage';
import {
  addSubscription,
  changeSubscription,
  editableSubscription,
  findSubscription,
  subscriptionFields,
  toSubscriptionView,
} from './subscription';

const input = z.strictObject({
  ...subscriptionFields,
  recipients: z
    .array(emailSchema.regex(/^[^"(),:;<>[\\\]]*$/, 'must be one address, with no name'))
    .min(1, 'must hold at least one address')
    .max(50)
    .transform(distinct),
});

async function toView(subscription: Subscription): Promise<EmailSubscriptionView> {
  return { ...(await toSubscriptionView(subscription)), recipients: subscription.recipients };
}

const create = defineOperation({
  name: 'createEmailSubscription',
  summary: 'Send events to a list of mail addresses',
  permission: 'configure',
  input,
  output: emailSubscriptionSchema,
  async run({ recipients, ...fields }, context) {
    const own = { id: randomUUID(), channel: 'email', recipients } as const;
    return toView(await addSubscription(context, fields, own, recipients.join(', ')));
  },
});

const update = defineOperation({
  name: 'updateEmailSubscription',
  summary: 'Change an email subscription. Deliveries that still wait follow the change',
  permission: 'configure',
  input: byId.extend(input.partial().shape),
  output: emailSubscriptionSchema,
  edits: async ({ id }, client) => editableSubscription(await findSubscription('email', id, client)),
  async run({ id, ...changes }, context) {
    const saved = await findSubscription('email', id);
    const summary = `Changed the email subscription "${changes.name ?? saved.name}"`;
    return toView(await changeSubscription(context, saved, changes, summary));
  },
});

export const emailSubscriptions = {
  create,
  update,
  ...manage('email', emailSubscriptionSchema, toView),
  ...deliveryOperations.email,
};

export const getMailStatus = defineOperation({
  name: 'getMailStatus',
  summary: 'Read whether SMTP_URL is set',
  permission: 'configure',
  input: z.strictObject({}),
  output: z.object({ configured: z.boolean() }),
  run: () => Promise.resolve({ configured: Boolean(process.env.SMTP_URL) }),
});
