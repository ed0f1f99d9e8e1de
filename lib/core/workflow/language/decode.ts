import { RowproofError } from '../../errors';
import { describeProblem, placeOf } from './findings';
import { FILE_TOO_LARGE, MAX_FILE_BYTES } from './limits';

/** Without a byte order mark, UTF-16 shows in the zero byte of the first character, as YAML specifies. */
function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  return (first === 0xfe && second === 0xff) || first === 0 ? 'utf-16be' : 'utf-8';
}

/** A file's text. No other encoding is guessed, since a misread value would accept or filter the wrong rows. */
export function decodeWorkflow(bytes: Uint8Array): string {
  if (bytes.length > MAX_FILE_BYTES) throw new RowproofError('TOO_LARGE', FILE_TOO_LARGE);
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const text = new TextDecoder(encoding).decode(bytes);
    const message = 'This character is not UTF-8 or UTF-16. Save the file as UTF-8.';
    throw new RowproofError(
      'INVALID_INPUT',
      describeProblem({ ...placeOf(text, text.indexOf('\uFFFD')), message }),
    );
  }
}
