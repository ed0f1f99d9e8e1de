/** Who issued a server's certificate. Only keys and signatures count: anyone can copy a name or a key identifier. */
import { createHash, createPublicKey, X509Certificate } from 'node:crypto';
import { checkServerIdentity, type DetailedPeerCertificate, type TLSSocket } from 'node:tls';
import { at } from '../../core/at';
import type { KnownTls } from '../../core/endpoint';

const LONGEST_NAME = 200;

export interface Presented {
  /** The server's certificate, then each that really signed the one before. */
  chain: X509Certificate[];
  /** By a public authority, and for this host. */
  vouched: boolean;
}

export function presentedOn(socket: TLSSocket, host: string): Presented {
  const peer = socket.getPeerCertificate(true);
  const chain = [new X509Certificate(peer.raw)];
  for (let child = peer; ;) {
    const parent = child.issuerCertificate as DetailedPeerCertificate | undefined;
    if (!parent || parent === child) break;
    const signer = new X509Certificate(parent.raw);
    if (!chain.at(-1)?.verify(signer.publicKey)) break;
    chain.push(signer);
    child = parent;
  }
  return { chain, vouched: socket.authorized && !checkServerIdentity(host, peer) };
}

function keyOf({ publicKey }: X509Certificate): string {
  return publicKey.export({ type: 'spki', format: 'der' }).toString('base64');
}

export function isKnown({ chain, vouched }: Presented, { keys }: KnownTls): boolean {
  if (vouched || keys.includes(keyOf(at(chain, 0)))) return true;
  return keys
    .map((key) => createPublicKey({ key: Buffer.from(key, 'base64'), type: 'spki', format: 'der' }))
    .some((key) => chain.some((certificate) => certificate.verify(key)));
}

function issuerOf({ chain, vouched }: Presented): string {
  const [own, signer = own] = [at(chain, 0), chain[1]];
  const name = ((own.issuer as string | undefined) ?? 'no name')
    .replaceAll('\n', ', ')
    .slice(0, LONGEST_NAME);
  const print = createHash('sha256').update(keyOf(signer), 'base64').digest('hex').slice(0, 16);
  return `${name} (${vouched ? 'a public authority' : `key ${print}`})`;
}

/** A public authority signs for anyone, so its keys are not kept: it must vouch for the host each time. */
export function toKnown(all: Presented[]): KnownTls {
  const keys = all.flatMap(({ chain, vouched }) => (vouched ? chain.slice(0, 1) : chain).map(keyOf));
  return { issuer: [...new Set(all.map(issuerOf))].join(' and '), keys: [...new Set(keys)] };
}
