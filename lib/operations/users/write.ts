import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { roles } from '../../core/access/roles';
import { userSchema } from '../../core/views';
import { hashPassword } from '../../store/secrets';
import { byId } from '../inputs';
import { defineOperation, defineDeletion } from '../operation';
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

export const createUser = defineOperation({
  name: 'createUser',
  summary: 'Add a user',
  permission: 'administer',
  input: z.strictObject({ email: emailSchema, password: passwordSchema, role: z.enum(roles) }),
  output: userSchema,
  async run({ email, password, role }, { write }) {
    const data = { id: randomUUID(), email, role, passwordHash: await hashPassword(password) };
    return toUserView(
      await write(data.id, `Added ${email} as ${role}`, async (transaction) => {
        await forgetAccountFailures(transaction, email);
        return transaction.user.create({ data });
      }).catch(refuseTakenEmail),
    );
  },
});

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

export const deleteUser = defineDeletion({
  name: 'deleteUser',
  summary: 'Delete a user and their tokens',
  permission: 'administer',
  input: byId,
  async run({ id }, { write }) {
    const { email } = await findUser(id);
    await write(id, `Deleted ${email}`, (transaction) =>
      keepingAnAdmin(transaction, () => transaction.user.deleteMany({ where: { id } })),
    );
  },
});
