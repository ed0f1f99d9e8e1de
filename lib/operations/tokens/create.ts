import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { tokenSchema } from '../../core/views';
import { store } from '../../store/client';
import { hashToken, randomSecret } from '../../store/secrets';
import { found, idSchema, titleSchema } from '../inputs';
import { defineOperation } from '../operation';
import { tokenAccess, toTokenView } from './read';

export const createToken = defineOperation({
  name: 'createToken',
  summary: "Create an API token that acts with its user's role. It is shown only now",
  ...tokenAccess,
  input: z.strictObject({ userId: idSchema, name: titleSchema }),
  output: tokenSchema.extend({ token: z.string() }),
  async run({ userId, name }, { write }) {
    const { email } = found(await store().user.findUnique({ where: { id: userId } }), 'user', userId);
    const token = `rp_${randomSecret(32)}`;
    const data = { id: randomUUID(), userId, name, hash: hashToken(token) };
    const created = await write(data.id, `Created the token "${name}" for ${email}`, (transaction) =>
      transaction.apiToken.create({ data }),
    );
    return { ...toTokenView(created), token };
  },
});
