import type { Column } from '../../core/table';
import { UNDECODED_MARK } from '../../core/values/undecoded';

/** Every code of these has a character. Any other set reads a code that has none as a question mark. */
const COMPLETE = /^(?:utf|ucs2$|latin1$)/;
/** These read some such codes as the replacement character. */
const REPLACING = /^(?:tis620|big5)$/;

const bytesOf = (text: string): string => `_utf8mb4 X'${Buffer.from(text).toString('hex')}'`;

/** An expression's character set is not known. */
export function mayBeUndecoded({ type, storage: { charset }, expression }: Column): boolean {
  return (
    (type.kind === 'text' || type.kind === 'set') &&
    (charset ? !COMPLETE.test(charset) : expression !== undefined)
  );
}

/** The column as text, marked as `undecoded.ts` describes where converting it made question marks of its own. */
export function decoded(column: Column, ref: string): string {
  if (!mayBeUndecoded(column)) return ref;
  const text = `CONVERT(${ref} USING utf8mb4)`;
  const known = (sql: string): string => `CHAR_LENGTH(REPLACE(${sql}, '?', ''))`;
  const replaces = REPLACING.test(column.storage.charset ?? '');
  const read = replaces ? `REPLACE(${text}, ${bytesOf('\ufffd')}, '')` : text;
  const marked = `CONCAT(${text}, ${bytesOf(UNDECODED_MARK)}, CHARSET(${ref}), ':', HEX(${ref}), ')')`;
  return `IF(${known(read)} < ${known(ref)}, ${marked}, ${text})`;
}
