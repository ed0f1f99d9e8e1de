'use server';

import { createToken } from '@/lib/operations/tokens/create';
import { deleteToken } from '@/lib/operations/tokens/delete';
import { createUser } from '@/lib/operations/users/create';
import { deleteUser } from '@/lib/operations/users/delete';
import { updateUser } from '@/lib/operations/users/update';
import { actionOf } from '@/lib/transport/action';

export const create = actionOf(createUser);
export const update = actionOf(updateUser);
export const remove = actionOf(deleteUser);
export const addToken = actionOf(createToken);
export const removeToken = actionOf(deleteToken);
