import { byId, deletedSchema } from '../inputs';
import { defineOperation } from '../operation';
import { findUser, keepingAnAdmin } from './user';

export const deleteUser = defineOperation({
  name: 'deleteUser',
  summary: 'Delete a user and their tokens',
  permission: 'administer',
  input: byId,
  output: deletedSchema,
  async run({ id }, { write }) {
    const { email } = await findUser(id);
    await write(id, `Deleted ${email}`, (transaction) =>
      keepingAnAdmin(transaction, () => transaction.user.deleteMany({ where: { id } })),
    );
    return { id, deleted: true as const };
  },
});
