'use server';

import { markNotificationsRead } from '@/lib/operations/notifications/read';
import { setBellSettings } from '@/lib/operations/notifications/settings';
import { emailSubscriptions } from '@/lib/operations/subscriptions/emails';
import { webhooks } from '@/lib/operations/subscriptions/webhooks';
import { act, type Acted } from '@/lib/transport/action';

export async function markRead(input: unknown): Acted<typeof markNotificationsRead> {
  return act(markNotificationsRead, input);
}

export async function saveBell(input: unknown): Acted<typeof setBellSettings> {
  return act(setBellSettings, input);
}

export async function createWebhook(input: unknown): Acted<typeof webhooks.create> {
  return act(webhooks.create, input);
}

export async function updateWebhook(input: unknown): Acted<typeof webhooks.update> {
  return act(webhooks.update, input);
}

export async function removeWebhook(input: unknown): Acted<typeof webhooks.remove> {
  return act(webhooks.remove, input);
}

export async function testWebhook(input: unknown): Acted<typeof webhooks.test> {
  return act(webhooks.test, input);
}

export async function resendWebhook(input: unknown): Acted<typeof webhooks.resend> {
  return act(webhooks.resend, input);
}

export async function createEmail(input: unknown): Acted<typeof emailSubscriptions.create> {
  return act(emailSubscriptions.create, input);
}

export async function updateEmail(input: unknown): Acted<typeof emailSubscriptions.update> {
  return act(emailSubscriptions.update, input);
}

export async function removeEmail(input: unknown): Acted<typeof emailSubscriptions.remove> {
  return act(emailSubscriptions.remove, input);
}

export async function testEmail(input: unknown): Acted<typeof emailSubscriptions.test> {
  return act(emailSubscriptions.test, input);
}

export async function resendEmail(input: unknown): Acted<typeof emailSubscriptions.resend> {
  return act(emailSubscriptions.resend, input);
}
