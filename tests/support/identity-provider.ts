import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import Provider from 'oidc-provider';

export const CLIENT_SECRET = 'the client+Secret/of:Rowproof';

/** A real OpenID provider on loopback. Whoever comes is signed in as `account`, or cancels when that is unset. */
export async function startIdentityProvider(siteUrl: string) {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const issuer = `http://127.0.0.1:${port}`;
  const state = {
    /** `only` puts its claims in the `id_token` or in the `userinfo` alone. */
    account: undefined as { sub: string; only?: string; [claim: string]: unknown } | undefined,
    issuer,
    env: {
      ROWPROOF_OIDC_ISSUER: issuer,
      ROWPROOF_OIDC_CLIENT_ID: 'rowproof',
      ROWPROOF_OIDC_CLIENT_SECRET: CLIENT_SECRET,
      ROWPROOF_OIDC_ROLES: 'admins=SUPER_ADMIN; cn=data,dc=example=MANAGER; staff=viewer',
    },
    stop: () => server.close().closeAllConnections(),
    resume: () => once(server.listen(port, '127.0.0.1'), 'listening'),
  };
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: 'rowproof',
        client_secret: CLIENT_SECRET,
        redirect_uris: [`${siteUrl}/api/auth/callback/oidc`],
      },
    ],
    jwks: {
      keys: [generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' })],
    },
    cookies: { keys: ['a key for the cookies of the provider'] },
    claims: { email: ['email', 'email_verified'], profile: ['groups'] },
    conformIdTokenClaims: false,
    features: { devInteractions: { enabled: false } },
    ttl: { Interaction: 600, Session: 600, Grant: 600, AccessToken: 600, IdToken: 600 },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: (use) => ((state.account.only ?? use) === use ? state.account : { sub }),
    }),
  });
  const answer = provider.callback();
  server.on('request', async (request, response) => {
    if (!request.url.startsWith('/interaction/')) return answer(request, response);
    if (!state.account) return provider.interactionFinished(request, response, { error: 'access_denied' });
    const accountId = state.account.sub;
    const grant = new provider.Grant({ accountId, clientId: 'rowproof' });
    grant.addOIDCScope('openid email profile');
    const consent = { grantId: await grant.save() };
    await provider.interactionFinished(request, response, { login: { accountId }, consent });
  });
  return state;
}
