import { z } from 'zod';

export const publicKeySchema = z
  .object({
    publicKey: z.string().describe('Ed25519, in PEM form'),
    fingerprint: z.string().describe("The SHA-256 of its DER form, as in an archive's comment"),
    createdAt: z.string().describe('When the site made it'),
    earlierPublicKeys: z
      .array(z.string())
      .describe('Those that signed while the site had another ROWPROOF_SECRET, newest first'),
  })
  .meta({ id: 'PublicKey' });

export type PublicKey = z.infer<typeof publicKeySchema>;
