import { z } from 'zod';
import { invalidField } from '../../core/errors';
import { userSchema } from '../../core/views';
import { hashPassword } from '../../store/secrets';
import { defineOperation } from '../operation';
import { signInWithPassword } from './authenticate';
import { passwordSchema, toUserView } from './user';

export const changePassword = defineOperation({
  name: 'changePassword',
  summary: 'Change your own password, which ends your other sign-ins',
  permission: 'view',
  input: z.strictObject({ currentPassword: z.string().max(200), newPassword: passwordSchema }),
  output: userSchema,
  async run({ currentPassword, newPassword }, { caller, write }) {
    if (!(await signInWithPassword(caller.email, currentPassword)))
      throw invalidField('currentPassword', 'This is not your current password.');
    const data = { passwordHash: await hashPassword(newPassword), signInVersion: { increment: 1 } };
    return toUserView(
      await write(caller.id, 'Changed their own password', (transaction) =>
        transaction.user.update({ where: { id: caller.id }, data }),
      ),
    );
  },
});
