import { AuthError, customFetch } from 'next-auth';
import type { OIDCConfig } from 'next-auth/providers';
import type { SsoRefusal } from '../../core/access/sso-refusals';
import type { SignIn } from '../../operations/users/authenticate';
import { type Identity, signInWithIdentity } from '../../operations/users/single-sign-on';
import { type SsoSettings, ssoSettings } from '../../store/sso-settings';

export const OIDC = 'oidc';
const ANSWER_MS = 10_000;

type Claims = Record<string, unknown>;

export class SsoRefused extends Error {
  override readonly name = 'SsoRefused';

  constructor(
    readonly refusal: SsoRefusal,
    options?: ErrorOptions,
  ) {
    super(`Single sign-on ended as ${refusal}`, options);
  }
}

export function offersSingleSignOn(): boolean {
  return ssoSettings() !== undefined;
}

export function refusalOf(failure: unknown): SsoRefusal {
  if (failure instanceof SsoRefused) return failure.refusal;
  return failure instanceof AuthError && failure.type === 'OAuthCallbackError' ? 'declined' : 'failed';
}

async function askProvider(...[address, init]: Parameters<typeof fetch>): Promise<Response> {
  try {
    const response = await fetch(address, { ...init, signal: AbortSignal.timeout(ANSWER_MS) });
    if (response.status >= 500) throw new Error(`It answered with status ${response.status}`);
    return response;
  } catch (cause) {
    throw new SsoRefused('unreachable', { cause });
  }
}

export function oidcProvider({ issuer, clientId, clientSecret, scopes }: SsoSettings): OIDCConfig<Claims> {
  return {
    id: OIDC,
    name: 'Single sign-on',
    type: 'oidc',
    issuer,
    clientId,
    clientSecret,
    checks: ['pkce', 'state', 'nonce'],
    authorization: { params: { scope: scopes } },
    // The ID token is checked all the same. This asks for the user's info as well.
    idToken: false,
    profile: () => ({}),
    [customFetch]: askProvider,
  };
}

/** A claim by its whole name, or by a path such as `realm_access.roles`. */
function claimAt(claims: Claims, name: string): unknown {
  return (
    claims[name] ??
    name.split('.').reduce<unknown>((within, key) => (within as Claims | undefined)?.[key], claims)
  );
}

/** Some providers put the email and the groups only in the ID token, and others only in the user's info. */
function identityOf(token: Claims, info: Claims, { groupsClaim }: SsoSettings): Identity {
  const email = info.email ?? token.email;
  return {
    issuer: String(token.iss),
    subject: String(token.sub),
    email,
    emailVerified: [info, token].some(
      (claims) =>
        claims.email === email && (claims.email_verified === true || claims.email_verified === 'true'),
    ),
    groups: [info, token].flatMap((claims) => claimAt(claims, groupsClaim) ?? []),
  };
}

/** `idToken` is one that next-auth has fetched from the provider and checked. */
export async function signInWithTokens(
  idToken: string,
  info: Claims,
  settings: SsoSettings,
): Promise<SignIn> {
  const claims = JSON.parse(Buffer.from(idToken.split('.')[1] ?? '', 'base64url').toString()) as Claims;
  const outcome = await signInWithIdentity(identityOf(claims, info, settings), settings);
  if (typeof outcome === 'string') throw new SsoRefused(outcome);
  return outcome;
}
