import { RowproofError } from '../../core/errors';
import { quoteAll } from '../../core/wording';
import { store, type User } from '../../store/client';
import { generatePassword } from '../../store/secrets';
import { updateUser } from '../users/write';

/** With no email, the only Super Admin. */
async function findLockedOut(email: string | undefined): Promise<User> {
  const named =
    email === undefined
      ? null
      : await store().user.findUnique({ where: { email: email.trim().toLowerCase() } });
  if (named) return named;
  const admins = await store().user.findMany({
    where: { role: 'SUPER_ADMIN', disabled: false },
    orderBy: { email: 'asc' },
  });
  const [only, other] = admins;
  if (!only)
    throw new RowproofError('NOT_FOUND', 'The store has no user yet. "rowproof serve" adds the first.');
  if (email === undefined && !other) return only;
  const fault = email === undefined ? 'Say whose password to reset' : `There is no user "${email}"`;
  throw new RowproofError(
    'NOT_FOUND',
    `${fault}. The Super Admins are ${quoteAll(admins.map((admin) => admin.email))}.`,
  );
}

/** For whoever has the store itself at hand, and so needs no sign-in. It ends the user's sign-ins. */
export async function resetPassword(
  email: string | undefined,
): Promise<Pick<User, 'email' | 'disabled'> & { password: string }> {
  const user = await findLockedOut(email);
  const password = generatePassword();
  await updateUser(
    { id: '', email: 'rowproof reset-password', role: 'SUPER_ADMIN' },
    { id: user.id, password },
  );
  return { email: user.email, disabled: user.disabled, password };
}
