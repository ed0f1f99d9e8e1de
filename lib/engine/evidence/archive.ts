/** An ordinary zip file. Its comment, and so the file, ends in the Ed25519 signature of every byte before that. */
import { createHash, createPublicKey, type KeyObject, sign, verify } from 'node:crypto';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import type { Manifest } from '../../core/evidence/manifest';
import { evidenceReport } from '../../core/report/evidence-report';

const SIGNATURE_BYTES = 64;
const MANIFEST = 'manifest.json';

const PREAMBLE =
  'Rowproof evidence. The last 64 bytes of this file sign all the others, with the Ed25519 key ';
/** Programs that print a zip's comment stop at the NUL. */
const commentFor = (key: KeyObject): Buffer => Buffer.from(`${PREAMBLE}${fingerprintOf(key)}\n\0`);

/** The SHA-256 of the public key in DER form. */
export function fingerprintOf(key: KeyObject): string {
  const publicKey = key.type === 'public' ? key : createPublicKey(key);
  return createHash('sha256')
    .update(publicKey.export({ type: 'spki', format: 'der' }))
    .digest('hex');
}

export function signedArchive(manifest: Manifest, privateKey: KeyObject): Buffer {
  const files = {
    'report.html': strToU8(evidenceReport(manifest)),
    [MANIFEST]: strToU8(`${JSON.stringify(manifest, null, 2)}\n`),
  };
  const zip = Buffer.from(zipSync(files, { mtime: manifest.createdAt }));
  const comment = commentFor(privateKey);
  // A zip with no comment ends in the comment's length.
  zip.writeUInt16LE(comment.length + SIGNATURE_BYTES, zip.length - 2);
  const signed = Buffer.concat([zip, comment]);
  return Buffer.concat([signed, sign(null, signed, privateKey)]);
}

/** The text of the manifest, or what is wrong. Nothing is unpacked before the signature holds. */
export function openArchive(archive: Buffer, publicKey: KeyObject): { manifest: string } | { fault: string } {
  const signed = archive.subarray(0, -SIGNATURE_BYTES);
  const own = commentFor(publicKey);
  const comment = signed.subarray(-own.length);
  if (!comment.toString().startsWith(PREAMBLE))
    return { fault: 'is damaged, or is no Rowproof evidence: it does not end in a signature' };
  if (!comment.equals(own))
    return { fault: 'names another key as its signer: this is the wrong public key, or the file is damaged' };
  const manifest =
    verify(null, signed, publicKey, archive.subarray(-SIGNATURE_BYTES)) && unzipSync(archive)[MANIFEST];
  return manifest
    ? { manifest: strFromU8(manifest) }
    : { fault: 'is damaged: it was changed after it was signed' };
}
