import { listEvents, listEventTypes } from '../../../operations/events/read';
import { listNotifications, markNotificationsRead } from '../../../operations/notifications/read';
import { getBellSettings, setBellSettings } from '../../../operations/notifications/settings';
import { emailSubscriptions, getMailStatus } from '../../../operations/subscriptions/emails';
import { webhooks } from '../../../operations/subscriptions/webhooks';
import { collection, route, type Route } from './route';

function subscriptionRoutes(path: string, operations: typeof webhooks | typeof emailSubscriptions): Route[] {
  return [
    ...collection(path, operations),
    route('POST', `${path}/{id}/test`, operations.test),
    route('GET', `${path}/{id}/deliveries`, operations.listDeliveries),
    route('POST', `${path}/{id}/deliveries/{deliveryId}/resend`, operations.resend),
  ];
}

export const notificationRoutes: Route[] = [
  route('GET', '/api/event-types', listEventTypes),
  route('GET', '/api/events', listEvents),
  ...subscriptionRoutes('/api/webhooks', webhooks),
  ...subscriptionRoutes('/api/email-subscriptions', emailSubscriptions),
  route('GET', '/api/mail', getMailStatus),
  route('GET', '/api/notifications', listNotifications),
  route('POST', '/api/notifications/read', markNotificationsRead),
  route('GET', '/api/notifications/settings', getBellSettings),
  route('PUT', '/api/notifications/settings', setBellSettings),
];
