'use server';

import { markNotificationsRead } from '@/lib/operations/notifications/read';
import { setBellSettings } from '@/lib/operations/notifications/settings';
import { emailSubscriptions } from '@/lib/operations/subscriptions/emails';
import { webhooks } from '@/lib/operations/subscriptions/webhooks';
import { actionOf } from '@/lib/transport/action';

export const markRead = actionOf(markNotificationsRead);
export const saveBell = actionOf(setBellSettings);
export const createWebhook = actionOf(webhooks.create);
export const updateWebhook = actionOf(webhooks.update);
export const removeWebhook = actionOf(webhooks.remove);
export const testWebhook = actionOf(webhooks.test);
export const resendWebhook = actionOf(webhooks.resend);
export const createEmail = actionOf(emailSubscriptions.create);
export const updateEmail = actionOf(emailSubscriptions.update);
export const removeEmail = actionOf(emailSubscriptions.remove);
export const testEmail = actionOf(emailSubscriptions.test);
export const resendEmail = actionOf(emailSubscriptions.resend);
