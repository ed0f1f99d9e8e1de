import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { tokenSchema } from '../../core/views';
import { store } from '../../store/client';
import { hashToken, randomSecret } from '../../store/secrets';
import { found, idSchema, titleSchema } from '../inputs';
import { defineOperation, defineDeletion } from '../operation';
import { tokenAccess, toTokenView, editableToken, findToken, getToken, tokenAddress } from './read';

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

export const deleteToken = defineDeletion({
  name: 'deleteToken',
  summary: 'Revoke an API token',
  ...tokenAccess,
  input: tokenAddress,
  async run(where, { caller, write }) {
    const { id, name } = await getToken(caller, where);
    await write(id, `Revoked the token "${name}"`, (transaction) =>
      transaction.apiToken.deleteMany({ where }),
    );
  },
});
