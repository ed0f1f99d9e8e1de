import { randomBytes } from 'node:crypto';
import { Webhook } from 'standardwebhooks';

const PREFIX = 'whsec_';

export function newSecret(): string {
  return PREFIX + randomBytes(32).toString('base64');
}

/** How a Standard Webhooks library reads a secret: as Base64, with or without the prefix. */
function asBase64(secret: string): Webhook | undefined {
  try {
    return new Webhook(secret);
  } catch {
    return undefined;
  }
}

/** The secret as every Standard Webhooks library takes it. One in no such form stands for its own bytes. */
export function verifierSecretOf(secret: string): string {
  return secret.startsWith(PREFIX) && asBase64(secret)
    ? secret
    : PREFIX + Buffer.from(secret).toString('base64');
}

/** A secret such as "password" is also Base64, and a receiver may read it either way, so it signs both ways. */
export function signatureHeaders(secret: string, id: string, body: string): Record<string, string> {
  const now = new Date();
  const signatures = [new Webhook(verifierSecretOf(secret)), asBase64(secret)].flatMap(
    (signer) => signer?.sign(id, now, body) ?? [],
  );
  return {
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
    'webhook-signature': [...new Set(signatures)].join(' '),
  };
}
