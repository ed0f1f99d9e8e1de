import { deletedSchema } from '../inputs';
import { defineOperation } from '../operation';
import { getToken, tokenAccess, tokenAddress } from './read';

export const deleteToken = defineOperation({
  name: 'deleteToken',
  summary: 'Revoke an API token',
  ...tokenAccess,
  input: tokenAddress,
  output: deletedSchema,
  async run(where, { caller, write }) {
    const { id, name } = await getToken(caller, where);
    await write(id, `Revoked the token "${name}"`, (transaction) =>
      transaction.apiToken.deleteMany({ where }),
    );
    return { id, deleted: true as const };
  },
});
