'use server';

import { emailSubscriptions } from '@/lib/operations/subscriptions/emails';
import { actionOf } from '@/lib/transport/action';

export const create = actionOf(emailSubscriptions.create);
export const update = actionOf(emailSubscriptions.update);
export const remove = actionOf(emailSubscriptions.remove);
export const test = actionOf(emailSubscriptions.test);
export const resend = actionOf(emailSubscriptions.resend);
