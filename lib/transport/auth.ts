import { randomUUID } from 'node:crypto';
import NextAuth, { AuthError, type NextAuthConfig, type NextAuthResult, type Session } from 'next-auth';
import type { JWT } from 'next-auth/jwt';
import Credentials from 'next-auth/providers/credentials';
import { isRowproofError } from '../core/errors';
import { callerOfSignIn, endSignIn, type OpenSignIn } from '../operations/users/authenticate';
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
    signInId?: string;
  }
}

/** A wrong password, a stale cookie or a refusal is no fault of ours. */
function isExpected(error: unknown): boolean {
  if (error instanceof SsoRefused) return error.refusal !== 'unreachable';
  return isRowproofError(error) || (error instanceof AuthError && error.type === 'CredentialsSignin');
}

function sessionOf({ sub, version, signInId, endsAt }: JWT): Session {
  return {
    expires: new Date(Number(endsAt) * 1000).toISOString(),
    user: { id: sub, version: Number(version), signInId: String(signInId) },
  };
}

async function endSession(session: Session | null): Promise<void> {
  if (session?.user) await endSignIn(session.user as OpenSignIn, new Date(session.expires));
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
          return token.signInId && Number(token.endsAt) > now ? token : null;
        }
        const signInId = randomUUID();
        if (!sso || !account.id_token)
          return { sub: user.id, version: user.version, signInId, endsAt: now + PASSWORD_SECONDS };
        const { id, version } = await signInWithTokens(account.id_token, { ...profile }, sso);
        return { sub: id, version, signInId, endsAt: now + SSO_SECONDS };
      },
      session: ({ token }) => sessionOf(token),
    },
    events: {
      signOut: (ended) =>
        endSession('token' in ended && ended.token?.signInId ? sessionOf(ended.token) : null),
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

const { auth, signOut } = nextAuth();

export async function cookieCaller(): Promise<Caller | null> {
  const session = await auth();
  return session?.user ? callerOfSignIn(session.user as OpenSignIn) : null;
}

/** next-auth removes the cookie even when ending its sign-in has failed, so that is done first. */
export async function signOutHere(): Promise<void> {
  await endSession(await auth());
  await signOut({ redirect: false });
}
