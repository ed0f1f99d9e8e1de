/** Turns credentials into a caller. The user is read afresh each time, so a changed role holds at once. */
import type { Role } from '../../core/access/roles';
import { storable, store, type User } from '../../store/client';
import { hashToken, matchesPassword } from '../../store/secrets';
import type { Caller } from '../operation';

/** What a sign-in cookie holds. */
export interface SignIn {
  id: string;
  version: number;
}

function toCaller(user: User | null | undefined): Caller | null {
  return user && !user.disabled ? { id: user.id, email: user.email, role: user.role as Role } : null;
}

export async function signInWithPassword(email: string, password: string): Promise<SignIn | null> {
  const user = await store().user.findUnique({ where: { email: storable(email).trim().toLowerCase() } });
  const matches = await matchesPassword(password, user?.passwordHash);
  return user && matches && !user.disabled ? { id: user.id, version: user.signInVersion } : null;
}

export async function callerOfSignIn({ id, version }: SignIn): Promise<Caller | null> {
  return toCaller(await store().user.findUnique({ where: { id, signInVersion: version } }));
}

export async function callerOfToken(token: string): Promise<Caller | null> {
  return toCaller(
    (await store().apiToken.findUnique({ where: { hash: hashToken(token) }, include: { user: true } }))?.user,
  );
}
