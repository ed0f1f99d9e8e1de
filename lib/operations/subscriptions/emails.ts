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
  commonData,
  editableSubscription,
  findSubscription,
  subscriptionFields,
  toSubscriptionView,
  saveSubscription,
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
  async run({ recipients, ...fields }, { write }) {
    const [id, to] = [randomUUID(), recipients.join(', ')];
    const common = await commonData(fields, { name: to.slice(0, 120), eventTypes: [], pipelineIds: [] });
    const data = { ...common, id, channel: 'email', recipients };
    const summary = `Added the email subscription "${data.name}", to ${to}`;
    return toView(await write(id, summary, (transaction) => transaction.subscription.create({ data })));
  },
});

const update = defineOperation({
  name: 'updateEmailSubscription',
  summary: 'Change an email subscription. Deliveries that still wait follow the change',
  permission: 'configure',
  input: byId.extend(input.partial().shape),
  output: emailSubscriptionSchema,
  edits: async ({ id }, client) => editableSubscription(await findSubscription('email', id, client)),
  async run({ id, recipients, ...fields }, { write }) {
    const data = { ...(await commonData(fields, await findSubscription('email', id))), recipients };
    const summary = `Changed the email subscription "${data.name}"`;
    return toView(await write(id, summary, (transaction) => saveSubscription(transaction, id, data)));
  },
});

export const emailSubscriptions = {
  create,
  update,
  ...manage('email', emailSubscriptionSchema, toView),
  ...deliveryOperations('email'),
};

export const getMailStatus = defineOperation({
  name: 'getMailStatus',
  summary: 'Read whether SMTP_URL is set',
  permission: 'configure',
  input: z.strictObject({}),
  output: z.object({ configured: z.boolean() }),
  run: () => Promise.resolve({ configured: Boolean(process.env.SMTP_URL) }),
});
