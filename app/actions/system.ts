'use server';

import { setRetention } from '@/lib/operations/system/retention';
import { act, type Acted } from '@/lib/transport/action';

export async function saveRetention(input: unknown): Acted<typeof setRetention> {
  return act(setRetention, input);
}
