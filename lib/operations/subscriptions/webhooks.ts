import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { guardedField, invalidField, messageOf } from '../../core/errors';
import { type WebhookFormat, webhookFormats, webhookSchema, type WebhookView } from '../../core/events/views';
import type { Subscription } from '../../store/client';
import { seal } from '../../store/secrets';
import { byId, withoutControls } from '../inputs';
import { defineOperation } from '../operation';
import { fixedAddresses, hostOf, permitted } from './address-guard';
import { deliveryOperations } from './deliveries';
import { manage } from './manage';
import { newSecret, verifierSecretOf } from './signing';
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
  url: z
    .string()
    .trim()
    .max(2000)
    .refine(
      (url) => /^https?:\/\/[^\s\p{Cc}]+$/iu.test(url) && URL.canParse(url),
      'must be an http:// or https:// address',
    ),
  format: z.enum(webhookFormats).optional(),
  secret: z
    .string()
    .min(1)
    .max(500)
    .check(withoutControls)
    .nullish()
    .describe('Any text. Null, or leaving it out of a new webhook, generates one'),
});

/** Refuses at once what no delivery could pass. A name is judged at each delivery, by where it then leads. */
function checkUrl(text: string): void {
  const url = new URL(text);
  if (url.username || url.password)
    throw invalidField(
      'url',
      'The URL must not hold a user name or password. The signature proves the sender.',
    );
  const addresses = fixedAddresses(hostOf(url));
  try {
    if (addresses) permitted(url, addresses);
  } catch (error) {
    throw guardedField('url', messageOf(error));
  }
}

async function toWebhookView(webhook: Subscription, secret?: string): Promise<WebhookView> {
  return {
    ...(await toSubscriptionView(webhook)),
    url: webhook.url ?? '',
    format: webhook.format as WebhookFormat,
    secret,
    verifierSecret: secret && verifierSecretOf(secret),
  };
}

const create = defineOperation({
  name: 'createWebhook',
  summary: 'Add a webhook. Its secret is shown only in this answer',
  permission: 'configure',
  input,
  output: webhookSchema,
  async run({ url, format = 'cloudevents', secret: given, ...fields }, context) {
    checkUrl(url);
    const [id, secret] = [randomUUID(), given ?? newSecret()];
    const own = { id, channel: 'webhook', url, format, sealedSecret: seal(secret, id) } as const;
    return toWebhookView(await addSubscription(context, fields, own, new URL(url).host), secret);
  },
});

const update = defineOperation({
  name: 'updateWebhook',
  summary: 'Change a webhook. Deliveries that still wait follow the change',
  permission: 'configure',
  input: byId.extend(input.partial().shape),
  output: webhookSchema,
  edits: async ({ id }, client) => editableSubscription(await findSubscription('webhook', id, client)),
  async run({ id, url, secret: given, ...fields }, context) {
    const saved = await findSubscription('webhook', id);
    if (url !== undefined && url !== saved.url) checkUrl(url);
    const secret = given === null ? newSecret() : given;
    const changes = { ...fields, url, sealedSecret: secret && seal(secret, id) };
    const summary = `Changed the webhook "${saved.name}"`;
    return toWebhookView(await changeSubscription(context, saved, changes, summary), secret);
  },
});

export const webhooks = {
  create,
  update,
  ...manage('webhook', webhookSchema, (webhook) => toWebhookView(webhook)),
  ...deliveryOperations.webhook,
};
