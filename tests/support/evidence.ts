import { generateKeyPairSync } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { fromBuffer, type ZipFile } from 'yauzl';

export const keyPair = (type = 'ed25519') =>
  generateKeyPairSync(type as 'ed25519', {
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  });

/** With a strict zip reader that is not the one that Rowproof uses for it. */
export async function unpack(archive: Buffer) {
  const zip = await promisify<Buffer, ZipFile>(fromBuffer)(archive);
  const files = {};
  const reads = [];
  zip.on('entry', (entry) =>
    reads.push(
      promisify(zip.openReadStream.bind(zip))(entry).then(
        async (stream) => (files[entry.fileName] = await text(stream)),
      ),
    ),
  );
  await new Promise((resolve, reject) => zip.on('end', resolve).on('error', reject));
  await Promise.all(reads);
  return {
    manifest: JSON.parse(files['manifest.json']),
    report: files['report.html'],
    text: Object.values(files).join(),
  };
}
