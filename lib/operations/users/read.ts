import { z } from 'zod';
import { userSchema } from '../../core/views';
import { store } from '../../store/client';
import { byId, pageOf, paging } from '../inputs';
import { readPage } from '../listing';
import { defineOperation } from '../operation';
import { findUser, toUserView } from './user';

export const listUsers = defineOperation({
  name: 'listUsers',
  summary: 'List users',
  permission: 'administer',
  input: z.strictObject(paging),
  output: pageOf(userSchema),
  run: (page) => readPage(store().user, { orderBy: { email: 'asc' } }, page, toUserView),
});

export const getUser = defineOperation({
  name: 'getUser',
  summary: 'Read a user; anyone may read themselves',
  permission: 'administer',
  orSelf: 'id',
  input: byId,
  output: userSchema,
  run: async ({ id }) => toUserView(await findUser(id)),
});

export const getMe = defineOperation({
  name: 'getMe',
  summary: 'Read the calling user',
  permission: 'view',
  input: z.strictObject({}),
  output: userSchema,
  run: (_, { caller }) => getUser(caller, { id: caller.id }),
});
