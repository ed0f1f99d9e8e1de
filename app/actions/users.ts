'use server';

import { createToken } from '@/lib/operations/tokens/create';
import { deleteToken } from '@/lib/operations/tokens/delete';
import { createUser } from '@/lib/operations/users/create';
import { deleteUser } from '@/lib/operations/users/delete';
import { updateUser } from '@/lib/operations/users/update';
import { act, type Acted } from '@/lib/transport/action';

export async function create(input: unknown): Acted<typeof createUser> {
  return act(createUser, input);
}

export async function update(input: unknown): Acted<typeof updateUser> {
  return act(updateUser, input);
}

export async function remove(input: unknown): Acted<typeof deleteUser> {
  return act(deleteUser, input);
}

export async function addToken(input: unknown): Acted<typeof createToken> {
  return act(createToken, input);
}

export async function removeToken(input: unknown): Acted<typeof deleteToken> {
  return act(deleteToken, input);
}
