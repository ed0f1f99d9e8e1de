import { readFileSync } from 'node:fs';
import { messageOf } from '../../core/errors';
import type { Manifest } from '../../core/evidence/manifest';
import { signingOf, warningsOf } from '../../core/evidence/wording';
import { openArchive } from '../../engine/evidence/archive';
import { MARKS, paint, plain } from '../terminal';
import { readKey } from './keys';

/** Evidence of a FAIL is evidence too, so the exit code says nothing of the verdict. */
export function verify(path: string, publicKey: string): number {
  let manifest: Manifest;
  try {
    const opened = openArchive(readFileSync(path), readKey('public', publicKey));
    if ('fault' in opened) throw new Error(`The file ${opened.fault}.`);
    manifest = JSON.parse(opened.manifest) as Manifest;
  } catch (error) {
    console.error(`rowproof: "${plain(path)}" is not verified. ${plain(messageOf(error))}`);
    return 1;
  }
  const [mark, style] = MARKS.match;
  const lines = [`Verdict: ${manifest.verdict}. ${signingOf(manifest)}`, ...warningsOf(manifest.servers)];
  console.log(`${paint(style, mark)} The evidence is whole, and signed with this key.`);
  for (const line of lines) console.log(`    ${plain(line)}`);
  return 0;
}
