'use server';

import { markNotificationsRead } from '@/lib/operations/notifications/read';
import { setBellSettings } from '@/lib/operations/notifications/settings';
import { actionOf } from '@/lib/transport/action';

export const markRead = actionOf(markNotificationsRead);
export const saveBell = actionOf(setBellSettings);
