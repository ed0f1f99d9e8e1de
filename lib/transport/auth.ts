import NextAuth, { AuthError, type NextAuthConfig, type NextAuthResult } from 'next-auth';
import Credentials from 'next-auth/providers/credentials';
import { isRowproofError } from '../core/errors';
import { callerOfSignIn } from '../operations/users/authenticate';
import type { Caller } from '../operations/operation';
import { log } from '../store/log';
import { keyFor } from '../store/secrets';
import { ssoSettings } from '../store/sso-settings';
import { oidcProvider, signInWithTokens, SsoRefused } from './sign-in/oidc';
import { authorize } from './sign-in/password';

const PASSWORD_SECONDS = 7 * 86_400;
/** Shorter, since a change at the provider is seen only at the next sign-in. */
const SSO_SECONDS = 12 * 3600;

declare module 'next-auth' {
  interface User {
    version?: number;
  }
}

/** A wrong password, a stale cookie or a refusal is no fault of ours. */
function isExpected(error: unknown): boolean {
  if (error instanceof SsoRefused) return error.refusal !== 'unreachable';
  return isRowproofError(error) || (error instanceof AuthError && error.type === 'CredentialsSignin');
}

/** The cookie says who signed in, and nothing of their role: that is read from the store on every request. */
function configuration(onFailure: (error: unknown) => void): NextAuthConfig {
  const sso = ssoSettings();
  return {
    secret: keyFor('sign-in').toString('hex'),
    trustHost: true,
    session: { strategy: 'jwt', maxAge: PASSWORD_SECONDS },
    pages: { signIn: '/login', error: '/login' },
    providers: [
      Credentials({ credentials: { email: {}, password: {} }, authorize }),
      ...(sso ? [oidcProvider(sso)] : []),
    ],
    callbacks: {
      async jwt({ token, user, account, profile }) {
        const now = Math.floor(Date.now() / 1000);
        if (!account) {
          // next-auth would put off the cookie's own expiry whenever it is asked for the session.
          const endsAt = Number(token.endsAt ?? token.exp);
          return endsAt > now ? { ...token, endsAt } : null;
        }
        if (!sso || !account.id_token)
          return { sub: user.id, version: user.version, endsAt: now + PASSWORD_SECONDS };
        const { id, version } = await signInWithTokens(account.id_token, { ...profile }, sso);
        return { sub: id, version, endsAt: now + SSO_SECONDS };
      },
      session: ({ token }) => ({
        expires: new Date(Number(token.endsAt) * 1000).toISOString(),
        user: { id: token.sub, version: Number(token.version) },
      }),
    },
    logger: {
      warn: (code) => log.warn({ code }, 'Sign-in gave a warning'),
      error(reported) {
        if (reported instanceof AuthError && reported.type === 'JWTSessionError') return;
        const error = (reported instanceof AuthError && reported.cause?.err) || reported;
        if (!isExpected(error)) log.error({ err: error }, 'Sign-in failed');
        onFailure(error);
      },
    },
  };
}

export function nextAuth(onFailure: (error: unknown) => void = () => undefined): NextAuthResult {
  return NextAuth(() => configuration(onFailure));
}

export const { auth, signOut } = nextAuth();

export async function cookieCaller(): Promise<Caller | null> {
  const { id, version } = (await auth())?.user ?? {};
  return id === undefined || version === undefined ? null : callerOfSignIn({ id, version });
}
