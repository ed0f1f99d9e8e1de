import {
  createCipheriv,
  createDecipheriv,
  createHash,
  hkdfSync,
  randomBytes,
  scrypt,
  timingSafeEqual,
} from 'node:crypto';
import { secret } from './settings';

/** A key of its own for each use of the one secret. */
export function keyFor(use: 'credentials' | 'sign-in' | 'versions' | 'signing-key-id'): Buffer {
  return Buffer.from(hkdfSync('sha256', secret(), 'rowproof', use, 32));
}

/** AES-256-GCM. `owner` is bound in, so that sealed text cannot be moved to another row. */
export function seal(text: string, owner: string): string {
  const nonce = randomBytes(12);
  const cipher = createCipheriv('aes-256-gcm', keyFor('credentials'), nonce).setAAD(Buffer.from(owner));
  const body = Buffer.concat([cipher.update(text), cipher.final()]);
  return `v1.${Buffer.concat([nonce, cipher.getAuthTag(), body]).toString('base64url')}`;
}

/** Undefined when it was sealed with another secret. */
export function unseal(sealed: string, owner: string): string | undefined {
  const bytes = Buffer.from(sealed.slice('v1.'.length), 'base64url');
  const decipher = createDecipheriv('aes-256-gcm', keyFor('credentials'), bytes.subarray(0, 12)).setAAD(
    Buffer.from(owner),
  );
  try {
    return Buffer.concat([
      decipher.setAuthTag(bytes.subarray(12, 28)).update(bytes.subarray(28)),
      decipher.final(),
    ]).toString();
  } catch {
    return undefined;
  }
}

function stretch(password: string, salt: Buffer): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    scrypt(
      password.normalize('NFKC'),
      salt,
      32,
      { N: 2 ** 15, r: 8, p: 3, maxmem: 64 << 20 },
      (error, key) => (error ? reject(error) : resolve(key)),
    );
  });
}

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16);
  return `scrypt1.${salt.toString('base64url')}.${(await stretch(password, salt)).toString('base64url')}`;
}

/** Takes as long without a hash, so that the time does not tell which emails exist. */
export async function matchesPassword(password: string, hash: string | undefined): Promise<boolean> {
  const [, salt = '', expected = ''] = hash?.split('.') ?? [];
  const key = await stretch(password, Buffer.from(salt, 'base64url'));
  return hash !== undefined && timingSafeEqual(key, Buffer.from(expected, 'base64url'));
}

/** Tokens are long and random, so a fast hash is enough. */
export function hashToken(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}

export function randomSecret(bytes: number): string {
  return randomBytes(bytes).toString('base64url');
}

export function generatePassword(): string {
  return randomSecret(15).replace(/[-_]/g, 'x');
}
