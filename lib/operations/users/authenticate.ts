/** Turns credentials into a caller. The user is read afresh each time, so a changed role holds at once. */
import { createHmac } from 'node:crypto';
import type { Role } from '../../core/access/roles';
import { isRowproofError } from '../../core/errors';
import { storable, store, type User } from '../../store/client';
import { hashToken, keyFor } from '../../store/secrets';
import { recordFailedSignIn } from '../audit/failed-sign-in';
import { record } from '../audit/record';
import type { Caller } from '../operation';
import { counter, countWrongToken } from './attempts';
import { checkPassword } from './check-password';

/** Who has signed in, and under which of their passwords. */
export interface SignIn {
  id: string;
  version: number;
}

/** What a sign-in cookie holds. */
export interface OpenSignIn extends SignIn {
  signInId: string;
}

function toCaller(user: User | null | undefined): Caller | null {
  return user && !user.disabled ? { id: user.id, email: user.email, role: user.role as Role } : null;
}

function toSignIn({ id, signInVersion }: User): SignIn {
  return { id, version: signInVersion };
}

export async function currentSignIn(id: string): Promise<SignIn> {
  return toSignIn(await store().user.findUniqueOrThrow({ where: { id } }));
}

/** Shows that a browser has given this user's present password before. */
export function browserMark({ id, version }: SignIn): string {
  return createHmac('sha256', keyFor('sign-in')).update(`browser ${id} ${version}`).digest('base64url');
}

/** A marked browser is counted apart, so that nobody can lock a user out by guessing at their password. */
export async function signInWithPassword(
  typedEmail: string,
  password: string,
  { address, mark = '' }: { address: string; mark?: string },
): Promise<SignIn | null> {
  const email = storable(typedEmail).trim().toLowerCase();
  const user = await store().user.findUnique({ where: { email } });
  const isKnown = user && hashToken(mark) === hashToken(browserMark(toSignIn(user)));
  const failed = (why: string): Promise<void> =>
    store().$transaction((transaction) =>
      recordFailedSignIn(transaction, {
        // People type passwords into that field too, so an email that is no user's is not kept.
        actor: user?.email ?? '(unknown)',
        action: 'refuseSignIn',
        subjectId: user?.id,
        summary: `Failed to sign in from ${address}: ${why}`,
      }),
    );
  const matches = await checkPassword(
    user,
    password,
    isKnown
      ? [counter('knownBrowser', { email })]
      : [
          counter('accountAtAddress', { email, address }),
          counter('account', { email }),
          counter('address', { address }),
        ],
  ).catch(async (error: unknown) => {
    if (isRowproofError(error) && error.code === 'TOO_MANY_ATTEMPTS') await failed('too many attempts');
    throw error;
  });
  if (!user || !matches) {
    await failed(
      user ? (user.disabled ? 'the user is disabled' : 'wrong password') : 'no user has that email',
    );
    return null;
  }
  const summary = `Signed in with a password from ${address}`;
  await record(store(), { actor: email, action: 'signIn', subjectId: user.id, summary });
  return toSignIn(user);
}

/** Ends one sign-in, and so every copy of its cookie. */
export function endSignIn({ id, signInId }: OpenSignIn, endsAt: Date): Promise<void> {
  return store().$transaction(async (transaction) => {
    await transaction.endedSignIn.deleteMany({ where: { endsAt: { lt: new Date() } } });
    const data = { id: signInId, endsAt };
    const { count } = await transaction.endedSignIn.createMany({ data, skipDuplicates: true });
    const user = count > 0 && (await transaction.user.findUnique({ where: { id } }));
    if (user)
      await record(transaction, {
        actor: user.email,
        action: 'signOut',
        subjectId: id,
        summary: 'Signed out',
      });
  });
}

export async function callerOfSignIn({ id, version, signInId }: OpenSignIn): Promise<Caller | null> {
  if (await store().endedSignIn.findUnique({ where: { id: signInId } })) return null;
  return toCaller(await store().user.findUnique({ where: { id, signInVersion: version } }));
}

/** The token of a disabled user is no guess, so it is not counted. */
export async function callerOfToken(token: string, address: string): Promise<Caller | null> {
  const known = await store().apiToken.findUnique({
    where: { hash: hashToken(token) },
    include: { user: true },
  });
  if (!known) await countWrongToken(address);
  return toCaller(known?.user);
}
