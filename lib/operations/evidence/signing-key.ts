import { createPrivateKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { z } from 'zod';
import { RowproofError } from '../../core/errors';
import { publicKeySchema } from '../../core/evidence/public-key';
import { fingerprintOf } from '../../engine/evidence/archive';
import { type SigningKey, store } from '../../store/client';
import { keyFor, seal, unseal } from '../../store/secrets';
import { defineOperation } from '../operation';

/** Of two that are made at once, one is kept and both callers read that. A wrong secret never replaces the right one's key. */
async function ownKey(): Promise<SigningKey> {
  const id = keyFor('signing-key-id').toString('hex');
  const known = await store().signingKey.findUnique({ where: { id } });
  if (known) return known;
  const { publicKey, privateKey } = generateKeyPairSync('ed25519', {
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  });
  await store().signingKey.createMany({
    data: { id, publicKey, sealedKey: seal(privateKey, id) },
    skipDuplicates: true,
  });
  return store().signingKey.findUniqueOrThrow({ where: { id } });
}

function opened({ id, sealedKey }: SigningKey): KeyObject {
  const pem = unseal(sealedKey, id);
  if (pem) return createPrivateKey(pem);
  throw new RowproofError('INTERNAL_ERROR', "The site's signing key is damaged. Restore it from a backup.");
}

export const signingKey = (): Promise<KeyObject> => ownKey().then(opened);

export const getPublicKey = defineOperation({
  name: 'getPublicKey',
  summary: "Read the public key with which the site's evidence is verified",
  permission: 'view',
  input: z.strictObject({}),
  output: publicKeySchema,
  async run() {
    const own = await ownKey();
    const others = await store().signingKey.findMany({
      where: { id: { not: own.id } },
      orderBy: { createdAt: 'desc' },
    });
    return {
      publicKey: own.publicKey,
      fingerprint: fingerprintOf(opened(own)),
      createdAt: own.createdAt.toISOString(),
      earlierPublicKeys: others.map(({ publicKey }) => publicKey),
    };
  },
});
