/** Turns credentials into a caller. The user is read afresh each time, so a changed role holds at once. */
import { createHmac } from 'node:crypto';
import type { Role } from '../../core/access/roles';
import { storable, store, type User } from '../../store/client';
import { hashToken, keyFor } from '../../store/secrets';
import type { Caller } from '../operation';
import { counter, countWrongToken } from './attempts';
import { checkPassword } from './check-password';

/** What a sign-in cookie holds. */
export interface SignIn {
  id: string;
  version: number;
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
  );
  return user && matches ? toSignIn(user) : null;
}

export async function callerOfSignIn({ id, version }: SignIn): Promise<Caller | null> {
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
