'use server';

import { validateAll } from '@/lib/operations/suites/start';
import { act, type Acted } from '@/lib/transport/action';

export async function startAll(input: unknown): Acted<typeof validateAll> {
  return act(validateAll, input);
}
