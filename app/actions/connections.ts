'use server';

import { acceptTls } from '@/lib/operations/connections/accept-tls';
import { createConnection } from '@/lib/operations/connections/create';
import { deleteConnection } from '@/lib/operations/connections/delete';
import { setPolicy } from '@/lib/operations/connections/policy';
import { testConnection } from '@/lib/operations/connections/test';
import { updateConnection } from '@/lib/operations/connections/update';
import { act, type Acted } from '@/lib/transport/action';

export async function create(input: unknown): Acted<typeof createConnection> {
  return act(createConnection, input);
}

export async function update(input: unknown): Acted<typeof updateConnection> {
  return act(updateConnection, input);
}

export async function remove(input: unknown): Acted<typeof deleteConnection> {
  return act(deleteConnection, input);
}

export async function test(input: unknown): Acted<typeof testConnection> {
  return act(testConnection, input);
}

export async function accept(input: unknown): Acted<typeof acceptTls> {
  return act(acceptTls, input);
}

export async function savePolicy(input: unknown): Acted<typeof setPolicy> {
  return act(setPolicy, input);
}
