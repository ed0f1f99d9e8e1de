'use server';

import { signOffSuite as signOff } from '@/lib/operations/evidence/sign-off';
import { actionOf } from '@/lib/transport/action';

export const signOffSuite = actionOf(signOff);
