import { z } from 'zod';
import { tokenSchema, type TokenView } from '../../core/views';
import { store } from '../../store/client';
import { found, idSchema, pageOf, paging } from '../inputs';
import { defineOperation } from '../operation';

/** Users manage their own tokens; a Super Admin manages anyone's. */
export const tokenAccess = { permission: 'administer', orSelf: 'userId' } as const;
export const tokenAddress = z.strictObject({ userId: idSchema, id: idSchema });

export function toTokenView({
  id,
  name,
  createdAt,
}: {
  id: string;
  name: string;
  createdAt: Date;
}): TokenView {
  return { id, name, createdAt: createdAt.toISOString() };
}

export const listTokens = defineOperation({
  name: 'listTokens',
  summary: "List a user's API tokens",
  ...tokenAccess,
  input: z.strictObject({ userId: idSchema, ...paging }),
  output: pageOf(tokenSchema),
  async run({ userId, limit, offset }) {
    const { tokens } = found(
      await store().user.findUnique({
        where: { id: userId },
        include: { tokens: { orderBy: { createdAt: 'desc' } } },
      }),
      'user',
      userId,
    );
    return { items: tokens.slice(offset, offset + limit).map(toTokenView), total: tokens.length };
  },
});

export const getToken = defineOperation({
  name: 'getToken',
  summary: "Read an API token's name and age",
  ...tokenAccess,
  input: tokenAddress,
  output: tokenSchema,
  run: async (where) => toTokenView(found(await store().apiToken.findUnique({ where }), 'token', where.id)),
});
