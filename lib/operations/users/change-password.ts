import { z } from 'zod';
import { guardedField, invalidField } from '../../core/errors';
import { userSchema } from '../../core/views';
import { store } from '../../store/client';
import { hashPassword } from '../../store/secrets';
import { defineOperation } from '../operation';
import { counter, resetSignIns } from './attempts';
import { checkPassword } from './check-password';
import { editableUser, findUser, passwordSchema, toUserView } from './user';

export const changePassword = defineOperation({
  name: 'changePassword',
  summary: 'Change your own password, which ends your other sign-ins',
  permission: 'view',
  input: z.strictObject({ currentPassword: z.string().max(200), newPassword: passwordSchema }),
  output: userSchema,
  edits: async (_, client, caller) => editableUser(await findUser(caller.id, client)),
  async run({ currentPassword, newPassword }, { caller, write }) {
    const user = await store().user.findUnique({ where: { id: caller.id } });
    if (user?.passwordHash === null)
      throw invalidField('currentPassword', 'You use single sign-on, and have no password here.');
    if (!(await checkPassword(user, currentPassword, [counter('currentPassword', { email: caller.email })])))
      throw guardedField('currentPassword', 'This is not your current password.');
    const data = { passwordHash: await hashPassword(newPassword) };
    return toUserView(
      await write(caller.id, 'Changed their own account', async (transaction) => {
        await resetSignIns(transaction, caller.id);
        return transaction.user.update({ where: { id: caller.id }, data });
      }),
    );
  },
});
