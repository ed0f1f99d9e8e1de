'use server';

import { createToken, deleteToken } from '@/lib/operations/tokens/write';
import { createUser, deleteUser, updateUser } from '@/lib/operations/users/write';
import { actionOf } from '@/lib/transport/action';

export const create = actionOf(createUser);
export const update = actionOf(updateUser);
export const remove = actionOf(deleteUser);
export const addToken = actionOf(createToken);
export const removeToken = actionOf(deleteToken);
