import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { roles } from '../../core/access/roles';
import { userSchema } from '../../core/views';
import { hashPassword } from '../../store/secrets';
import { defineOperation } from '../operation';
import { forgetAccountFailures } from './attempts';
import { emailSchema, passwordSchema, refuseTakenEmail, toUserView } from './user';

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
