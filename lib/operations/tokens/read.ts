import { z } from 'zod';
import { tokenSchema, type TokenView } from '../../core/views';
import { type ApiToken, store, type Transaction } from '../../store/client';
import { type Editable, versionOf } from '../edits/editable';
import { found, idSchema, pageOf, paging } from '../inputs';
import { readPage } from '../listing';
import { defineOperation } from '../operation';
import { findUser } from '../users/user';
import { viewOf } from '../view';

/** Users manage their own tokens; a Super Admin manages anyone's. */
export const tokenAccess = { permission: 'administer', orSelf: 'userId' } as const;
export const tokenAddress = z.strictObject({ userId: idSchema, id: idSchema });

export function editableToken({ id, name }: ApiToken): Editable {
  return { key: id, fields: { name } };
}

export async function findToken(
  where: z.output<typeof tokenAddress>,
  client: Transaction = store(),
): Promise<ApiToken> {
  return found(await client.apiToken.findUnique({ where }), 'token', where.id);
}

export function toTokenView(token: ApiToken): TokenView {
  return viewOf(tokenSchema, { ...token, version: versionOf(editableToken(token)) });
}

export const listTokens = defineOperation({
  name: 'listTokens',
  summary: "List a user's API tokens",
  ...tokenAccess,
  input: z.strictObject({ userId: idSchema, ...paging }),
  output: pageOf(tokenSchema),
  async run({ userId, ...page }) {
    await findUser(userId);
    return readPage(
      store().apiToken,
      { where: { userId }, orderBy: { createdAt: 'desc' } },
      page,
      toTokenView,
    );
  },
});

export const getToken = defineOperation({
  name: 'getToken',
  summary: "Read an API token's name and age",
  ...tokenAccess,
  input: tokenAddress,
  output: tokenSchema,
  run: async (where) => toTokenView(await findToken(where)),
});
