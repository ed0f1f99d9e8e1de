import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { parseInput } from '../../core/parse-input';
import { variableDefaults } from '../../core/variables';
import { lockName, store } from '../../store/client';
import { generatePassword, hashPassword, hashToken } from '../../store/secrets';
import type { Caller } from '../operation';
import { emailSchema } from '../users/user';

const settingsSchema = z.object({
  ROWPROOF_ADMIN_EMAIL: emailSchema.default(variableDefaults.ROWPROOF_ADMIN_EMAIL),
  ROWPROOF_ADMIN_PASSWORD: z.string().max(200).optional(),
  ROWPROOF_ADMIN_TOKEN: z.string().min(32, 'must be at least 32 characters').optional(),
});

export interface FirstAdmin extends Caller {
  /** Set when nobody chose the password, so that it must be shown. */
  generatedPassword?: string;
}

/** Creates the first Super Admin. Returns nothing, and reads no setting, once the store has a user. */
export async function createFirstAdmin(
  environment: Record<string, string | undefined>,
): Promise<FirstAdmin | undefined> {
  if ((await store().user.count()) > 0) return undefined;
  const settings = parseInput(
    settingsSchema,
    Object.fromEntries(Object.entries(environment).filter(([, value]) => value)),
  );
  const password = settings.ROWPROOF_ADMIN_PASSWORD ?? generatePassword();
  const admin = { id: randomUUID(), email: settings.ROWPROOF_ADMIN_EMAIL, role: 'SUPER_ADMIN' } as const;
  const passwordHash = await hashPassword(password);
  const token = settings.ROWPROOF_ADMIN_TOKEN;

  return store().$transaction(async (transaction) => {
    await lockName(transaction, 'users');
    if ((await transaction.user.count()) > 0) return undefined;
    const tokens =
      token === undefined
        ? undefined
        : { create: { id: randomUUID(), name: 'ROWPROOF_ADMIN_TOKEN', hash: hashToken(token) } };
    await transaction.user.create({ data: { ...admin, passwordHash, tokens } });
    return {
      ...admin,
      generatedPassword: settings.ROWPROOF_ADMIN_PASSWORD === undefined ? password : undefined,
    };
  });
}
