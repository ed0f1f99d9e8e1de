import { z } from 'zod';
import { RowproofError } from '../../core/errors';
import { userSchema, type UserView } from '../../core/views';
import { isUniqueViolation, lockName, store, type Transaction, type User } from '../../store/client';
import { type Editable, versionOf } from '../edits/editable';
import { found } from '../inputs';
import { viewOf } from '../view';

export const emailSchema = z
  .string()
  .trim()
  .toLowerCase()
  .max(254)
  .regex(/^[^\s@\p{Cc}]+@[^\s@\p{Cc}]+$/u, 'must be an email address');

export const passwordSchema = z.string().min(8, 'must be at least 8 characters').max(200);

export function editableUser({ id, email, role, disabled, passwordHash: password }: User): Editable {
  return { key: id, lock: 'users', fields: { email, role, disabled, password }, secret: /^password$/ };
}

export async function findUser(id: string, client: Transaction = store()): Promise<User> {
  return found(await client.user.findUnique({ where: { id } }), 'user', id);
}

export function toUserView(user: User): UserView {
  return viewOf(userSchema, {
    ...user,
    hasPassword: user.passwordHash !== null,
    singleSignOn: user.oidcSubject !== null,
    version: versionOf(editableUser(user)),
  });
}

export function refuseTakenEmail(error: unknown): never {
  const message = 'A user with this email already exists.';
  throw isUniqueViolation(error) ? new RowproofError('CONFLICT', message, { email: message }) : error;
}

/** Holds only under the lock on "users". */
export function countAdmins(transaction: Transaction): Promise<number> {
  return transaction.user.count({ where: { role: 'SUPER_ADMIN', disabled: false } });
}

/** Makes a change to users, unless it would leave nobody to manage them. */
export async function keepingAnAdmin<T>(transaction: Transaction, change: () => Promise<T>): Promise<T> {
  await lockName(transaction, 'users');
  const result = await change();
  if ((await countAdmins(transaction)) === 0) {
    throw new RowproofError('CONFLICT', 'This is the last Super Admin. Give another user that role first.');
  }
  return result;
}
