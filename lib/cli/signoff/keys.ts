import { createPrivateKey, createPublicKey, type KeyObject } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { RowproofError } from '../../core/errors';
import { fromVariable } from '../compare/credentials';

const KINDS = {
  signing: {
    create: createPrivateKey,
    what: 'private key with no passphrase',
    make: 'openssl genpkey -algorithm ed25519 -out key.pem',
  },
  public: {
    create: createPublicKey,
    what: 'public key',
    make: 'openssl pkey -in key.pem -pubout -out public.pem',
  },
};

/** From a file, a variable or the argument itself. No message repeats the argument, which may be the key. */
export function readKey(kind: keyof typeof KINDS, argument: string): KeyObject {
  const { create, what, make } = KINDS[kind];
  const refuse = (why: string): never => {
    throw new RowproofError('INVALID_INPUT', `The ${kind} key ${why}.`);
  };
  const advice = `It must be an Ed25519 ${what}, in PEM form, as from: ${make}`;
  let pem = fromVariable(argument);
  try {
    if (!pem.includes('-----BEGIN ')) pem = readFileSync(pem, 'latin1');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    refuse(`cannot be read: ${code === 'ENOENT' ? 'there is no such file' : code}`);
  }
  let key: KeyObject;
  try {
    // Without a passphrase, OpenSSL might ask the terminal for one.
    key = create({ key: pem, passphrase: '' } as { key: string });
  } catch {
    return refuse(`cannot be used. ${advice}`);
  }
  const type = key.asymmetricKeyType;
  return type === 'ed25519' ? key : refuse(`is of the kind ${type?.toUpperCase()}. ${advice}`);
}
