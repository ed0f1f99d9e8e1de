import { randomUUID } from 'node:crypto';
import { defaultBellTypes, eventCatalog, type EventType, type Severity } from '../../core/events/catalog';
import { type Delivery, storable, type Transaction } from '../../store/client';
import { enqueue, type NewJob } from '../../store/jobs';

/** An event leaves the site and reaches every role, so no part of it may hold a row's values. */
export interface NewEvent {
  type: EventType;
  /** The catalog's, unless given. */
  severity?: Severity;
  /** The path of what it is about, such as `/pipelines/{id}/entities/{id}`. */
  source: string;
  /** The id of the run or the firing. */
  subject: string;
  pipelineId: string | null;
  runId?: string | null;
  /** One line, which is also a mail's subject. */
  title: string;
  message: string;
  /** The path of the page that shows it. */
  link: string;
  data: Record<string, unknown>;
  /** The id of the first alert that said the same. Mail and the bell pass over whoever has had one of them. */
  repeats?: string;
  /** Only for webhooks and trigger flows. */
  quiet?: boolean;
}

const LONGEST = { title: 200, message: 2000 };

function clipped(text: string, longest: number): string {
  return storable(text.length > longest ? `${text.slice(0, longest - 1)}…` : text);
}

/** A receiver gets one request at a time, and none while it is switched off. */
export function deliveryJob({ id, subscriptionId }: Pick<Delivery, 'id' | 'subscriptionId'>): NewJob {
  return { kind: 'delivery', subjectId: id, lane: subscriptionId, ownerId: subscriptionId };
}

/**
 * Stores an event with all that follows from it: deliveries, bell entries and the job that fires trigger flows.
 * Nothing is sent here, so no receiver can hold the caller up. Returns the event's id.
 */
export async function raiseEvent(
  transaction: Transaction,
  { quiet = false, ...event }: NewEvent,
): Promise<string> {
  const id = randomUUID();
  const { type, pipelineId, repeats = null } = event;
  await transaction.event.create({
    data: {
      ...event,
      id,
      severity: event.severity ?? eventCatalog[type].severity,
      title: clipped(event.title.replace(/[\s\p{Cc}]+/gu, ' '), LONGEST.title),
      message: clipped(event.message, LONGEST.message),
      data: JSON.stringify(event.data),
    },
    select: { id: true },
  });
  // The lock passes over a subscription that is being deleted, which would otherwise fail the caller's transaction.
  const deliveries = await transaction.$queryRaw<Pick<Delivery, 'id' | 'subscriptionId'>[]>`
    INSERT INTO "Delivery" (id, "subscriptionId", "eventId")
    SELECT gen_random_uuid()::text, id, ${id} FROM "Subscription" s
    WHERE enabled AND ${type} = ANY ("eventTypes")
      AND (cardinality("pipelineIds") = 0 OR ${pipelineId}::text = ANY ("pipelineIds"))
      AND (channel = 'webhook' OR NOT ${quiet} AND NOT EXISTS (
        SELECT FROM "Event" e JOIN "Delivery" d ON d."eventId" = e.id
        WHERE ${repeats}::text IN (e.id, e.repeats) AND d."subscriptionId" = s.id AND d.status <> 'FAILED'))
    FOR KEY SHARE RETURNING id, "subscriptionId"`;
  await transaction.$executeRaw`
    INSERT INTO "Notification" ("userId", "eventId")
    SELECT id, ${id} FROM "User" u LEFT JOIN "BellSetting" ON "userId" = id
    WHERE NOT disabled AND NOT ${quiet} AND ${type} = ANY (coalesce("eventTypes", ${defaultBellTypes}::text[]))
      AND (coalesce(cardinality("pipelineIds"), 0) = 0 OR ${pipelineId}::text = ANY ("pipelineIds"))
      AND NOT EXISTS (
        SELECT FROM "Event" e JOIN "Notification" n ON n."eventId" = e.id
        WHERE ${repeats}::text IN (e.id, e.repeats) AND n."userId" = u.id)`;
  const heard = await transaction.automation.findFirst({
    where: { enabled: true, eventType: type },
    select: { id: true },
  });
  await enqueue(transaction, [
    ...deliveries.map(deliveryJob),
    ...(heard ? [{ kind: 'event' as const, subjectId: id }] : []),
  ]);
  return id;
}
