import type { Severity } from '../../core/events/catalog';
import type { CloudEvent } from '../../core/events/views';
import { type Event, fromJson } from '../../store/client';
import { siteAddress } from '../../store/settings';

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
    data: { ...fromJson<object>(event.data), title, message, url: siteAddress() + event.link },
  };
}
