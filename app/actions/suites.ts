'use server';

import { cancelSuite, deleteSuite } from '@/lib/operations/suites/end';
import { startSignoff } from '@/lib/operations/suites/start';
import { actionOf } from '@/lib/transport/action';

export const start = actionOf(startSignoff);
export const cancel = actionOf(cancelSuite);
export const remove = actionOf(deleteSuite);
