import { cookies, headers } from 'next/headers';
import { clientAddress } from '../../core/access/requests';
import { browserMark, type SignIn, signInWithPassword } from '../../operations/users/authenticate';
import { siteAddress } from '../../store/settings';

const MARK_COOKIE = 'rowproof.known-browser';
const MARK_DAYS = 365;

/** The mark outlasts the sign-in, and grants nothing but a count of failures that strangers cannot use up. */
export async function markBrowser(signIn: SignIn): Promise<void> {
  (await cookies()).set(MARK_COOKIE, browserMark(signIn), {
    httpOnly: true,
    sameSite: 'strict',
    secure: siteAddress().startsWith('https:'),
    maxAge: MARK_DAYS * 86_400,
  });
}

export async function authorize({
  email,
  password,
}: Partial<Record<string, unknown>>): Promise<SignIn | null> {
  if (typeof email !== 'string' || typeof password !== 'string') return null;
  const signIn = await signInWithPassword(email, password, {
    address: clientAddress(await headers()),
    mark: (await cookies()).get(MARK_COOKIE)?.value,
  });
  if (signIn) await markBrowser(signIn);
  return signIn;
}
