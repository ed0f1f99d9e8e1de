'use server';

import { webhooks } from '@/lib/operations/subscriptions/webhooks';
import { actionOf } from '@/lib/transport/action';

export const create = actionOf(webhooks.create);
export const update = actionOf(webhooks.update);
export const remove = actionOf(webhooks.remove);
export const test = actionOf(webhooks.test);
export const resend = actionOf(webhooks.resend);
