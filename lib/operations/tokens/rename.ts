import { tokenSchema } from '../../core/views';
import { titleSchema } from '../inputs';
import { defineOperation } from '../operation';
import { editableToken, findToken, getToken, tokenAccess, tokenAddress, toTokenView } from './read';

export const renameToken = defineOperation({
  name: 'renameToken',
  summary: 'Rename an API token',
  ...tokenAccess,
  input: tokenAddress.extend({ name: titleSchema }),
  output: tokenSchema,
  edits: async ({ id, userId }, client) => editableToken(await findToken({ id, userId }, client)),
  async run({ name, ...where }, { caller, write }) {
    const before = await getToken(caller, where);
    return toTokenView(
      await write(where.id, `Renamed the token "${before.name}"`, (transaction) =>
        transaction.apiToken.update({ where, data: { name } }),
      ),
    );
  },
});
