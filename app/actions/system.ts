'use server';

import { setRetention } from '@/lib/operations/system/retention';
import { actionOf } from '@/lib/transport/action';

export const saveRetention = actionOf(setRetention);
