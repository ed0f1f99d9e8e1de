import { z } from 'zod';
import { roles } from '../../core/access/roles';
import { userSchema } from '../../core/views';
import { hashPassword } from '../../store/secrets';
import { byId } from '../inputs';
import { defineOperation } from '../operation';
import { forgetAccountFailures, resetSignIns } from './attempts';
import {
  editableUser,
  emailSchema,
  findUser,
  keepingAnAdmin,
  passwordSchema,
  refuseTakenEmail,
  toUserView,
} from './user';

export const updateUser = defineOperation({
  name: 'updateUser',
  summary: "Change a user's email, role or password, or disable them",
  permission: 'administer',
  input: byId.extend({
    email: emailSchema.optional(),
    password: passwordSchema.optional(),
    role: z.enum(roles).optional(),
    disabled: z.boolean().optional(),
  }),
  output: userSchema,
  edits: async ({ id }, client) => editableUser(await findUser(id, client)),
  async run({ id, password, ...changes }, { write }) {
    const user = await findUser(id);
    const passwordHash = password === undefined ? undefined : await hashPassword(password);
    const updated = await write(id, `Changed the user "${user.email}"`, (transaction) =>
      keepingAnAdmin(transaction, async () => {
        // Enabling a user again must not bring their old sign-ins back.
        if (passwordHash || changes.disabled) await resetSignIns(transaction, id);
        if (user.disabled) await forgetAccountFailures(transaction, user.email);
        return transaction.user.update({ where: { id }, data: { ...changes, passwordHash } });
      }),
    ).catch(refuseTakenEmail);
    return toUserView(updated);
  },
});
