import { z } from 'zod';
import type { Severity } from '../../core/events/catalog';
import type { CloudEvent } from '../../core/events/views';
import type { Event } from '../../store/client';
import { documentIn } from '../../store/documents';
import { siteAddress } from '../../store/settings';

/** Each type of event has fields of its own. These are the ones that are read back. */
const dataSchema = z
  .looseObject({ errorCode: z.string(), errorMessage: z.string(), reconciliationId: z.string() })
  .partial();
export const dataOf = documentIn('Event', 'data', dataSchema);

export function toCloudEvent(event: Event): CloudEvent {
  const { id, type, source, subject, title, message } = event;
  return {
    specversion: '1.0',
    id,
    type,
    source,
    subject: subject ?? undefined,
    time: event.createdAt.toISOString(),
    datacontenttype: 'application/json',
    severity: event.severity as Severity,
    data: { ...dataOf(event), title, message, url: siteAddress() + event.link },
  };
}
