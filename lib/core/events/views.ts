/** What the REST API and the pages show of events and of their subscriptions. */
import { z } from 'zod';
import { versionSchema } from '../version';
import { eventTypes, severities } from './catalog';

export const cloudEventSchema = z
  .object({
    specversion: z.literal('1.0'),
    id: z.string().describe('The same in every attempt, and for every receiver'),
    type: z.string(),
    source: z.string(),
    subject: z.string().optional(),
    time: z.string(),
    datacontenttype: z.literal('application/json'),
    severity: z.enum(severities),
    data: z.looseObject({ title: z.string(), message: z.string(), url: z.string() }),
  })
  .meta({ id: 'CloudEvent' });
export type CloudEvent = z.infer<typeof cloudEventSchema>;

export const interestSchema = z.object({
  eventTypes: z.array(z.enum(eventTypes)),
  pipelineIds: z.array(z.string()).describe('Empty means all'),
});
/** Which events a bell or a subscription takes. */
export type Interest = z.infer<typeof interestSchema>;

export const attemptSchema = z.object({
  at: z.string(),
  milliseconds: z.number(),
  responseStatus: z.number().nullable().describe("The receiver's HTTP or SMTP status, if it gave one"),
  error: z.string().nullable(),
  accepted: z.array(z.string()).optional().describe('The recipients for whom the mail server took the mail'),
  refused: z.array(z.string()).optional().describe('The recipients whom it refused for good'),
});
export type Attempt = z.infer<typeof attemptSchema>;

export const deliverySchema = z
  .object({
    id: z.string(),
    eventId: z.string(),
    eventType: z.string(),
    title: z.string(),
    status: z.enum(['PENDING', 'DELIVERED', 'FAILED']),
    attempts: z.array(attemptSchema),
    nextAttemptAt: z.string().nullable(),
    createdAt: z.string(),
  })
  .meta({ id: 'Delivery' });
export type DeliveryView = z.infer<typeof deliverySchema>;

export const subscriptionSchema = interestSchema.extend({
  id: z.string(),
  name: z.string(),
  enabled: z.boolean(),
  lastDelivery: deliverySchema.nullable(),
  version: versionSchema,
  createdAt: z.string(),
});
export type SubscriptionView = z.infer<typeof subscriptionSchema>;

export const webhookFormats = ['cloudevents', 'slack'] as const;
export type WebhookFormat = (typeof webhookFormats)[number];

export const webhookSchema = subscriptionSchema
  .extend({
    url: z.string(),
    format: z.enum(webhookFormats),
    secret: z.string().optional().describe('Only in the answer that sets it'),
    verifierSecret: z
      .string()
      .optional()
      .describe('The secret in the whsec_ form that Standard Webhooks libraries take'),
  })
  .meta({ id: 'Webhook' });
export type WebhookView = z.infer<typeof webhookSchema>;

export const emailSubscriptionSchema = subscriptionSchema
  .extend({ recipients: z.array(z.string()) })
  .meta({ id: 'EmailSubscription' });
export type EmailSubscriptionView = z.infer<typeof emailSubscriptionSchema>;

export const bellSchema = z.object({
  items: z.array(
    z.object({
      id: z.string().describe("The event's id"),
      type: z.string(),
      severity: z.enum(severities),
      title: z.string(),
      message: z.string(),
      inWords: z.string().describe('The message as the bell shows it, with names in place of codes and ids'),
      link: z.string(),
      read: z.boolean(),
      createdAt: z.string(),
    }),
  ),
  total: z.number(),
  unreadCount: z.number(),
});
export type BellView = z.infer<typeof bellSchema>;
