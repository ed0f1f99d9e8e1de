'use server';

import { createAcceptance, deleteAcceptance, updateAcceptance } from '@/lib/operations/acceptances/write';
import { actionOf } from '@/lib/transport/action';

export const accept = actionOf(createAcceptance);
export const change = actionOf(updateAcceptance);
export const withdraw = actionOf(deleteAcceptance);
