import { createHash } from 'node:crypto';
import type { Field } from '../../core/values/batch';

/** Bytes in the form that `Field.digestOver` describes, where no database computes that. */
export function binaryCell(bytes: Buffer, { digestOver }: Field): Buffer {
  if (digestOver === undefined) return bytes;
  if (bytes.length <= digestOver) return Buffer.concat([Buffer.from('B'), bytes]);
  return Buffer.from(`D${createHash('sha256').update(bytes).digest('hex')}:${bytes.length}`);
}
