import NextAuth from 'next-auth';
import Credentials from 'next-auth/providers/credentials';
import { callerOfSignIn, signInWithPassword } from '../operations/users/authenticate';
import type { Caller } from '../operations/operation';
import { log } from '../store/log';
import { keyFor } from '../store/secrets';

const SIGN_IN_DAYS = 7;

declare module 'next-auth' {
  interface User {
    version?: number;
  }
}

/** The cookie says who signed in, and nothing of their role: that is read from the store on every request. */
export const { handlers, auth, signIn, signOut } = NextAuth(() => ({
  secret: keyFor('sign-in').toString('hex'),
  trustHost: true,
  session: { strategy: 'jwt', maxAge: SIGN_IN_DAYS * 86_400 },
  pages: { signIn: '/login', error: '/login' },
  providers: [
    Credentials({
      credentials: { email: {}, password: {} },
      authorize: ({ email, password }) =>
        typeof email === 'string' && typeof password === 'string'
          ? signInWithPassword(email, password)
          : null,
    }),
  ],
  callbacks: {
    jwt: ({ token, user }) => (user ? { sub: user.id, version: user.version } : token),
    session: ({ session, token }) => ({
      expires: session.expires,
      user: { id: token.sub, version: Number(token.version) },
    }),
  },
  logger: {
    // A wrong password or a stale cookie is no fault of ours.
    error: (error) =>
      'type' in error && ['CredentialsSignin', 'JWTSessionError'].includes(String(error.type))
        ? undefined
        : log.error({ err: error }, 'Sign-in failed'),
  },
}));

export async function cookieCaller(): Promise<Caller | null> {
  const { id, version } = (await auth())?.user ?? {};
  return id === undefined || version === undefined ? null : callerOfSignIn({ id, version });
}
