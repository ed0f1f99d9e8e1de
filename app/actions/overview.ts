'use server';

import { validateAll } from '@/lib/operations/suites/start';
import { actionOf } from '@/lib/transport/action';

export const startAll = actionOf(validateAll);
