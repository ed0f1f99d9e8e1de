import { type Both, otherSide, sides } from '../side';
import type { CellPattern } from './pattern';

const NOT_ASCII = /\P{ASCII}/u;
/** What Windows-1252 makes of the bytes from 0x80. Latin-1 leaves them control codes. */
const WINDOWS = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

function isMark(character: string | undefined): boolean {
  return character === '?' || character === '\ufffd';
}

/** The text's UTF-8 bytes, each read as a character of its own. */
function misread(text: string): string {
  return Buffer.from(text)
    .toString('latin1')
    .replace(/[\x80-\x9f]/g, (code) => WINDOWS.charAt(code.charCodeAt(0) - 0x80));
}

/**
 * Whether `spoiled` is `good` with some characters outside ASCII replaced. `replacementAt` gives
 * the length of what stands for a character at a place of `spoiled`, if anything does.
 */
function isSpoiledBy(
  good: string,
  spoiled: string,
  replacementAt: (character: string, place: number) => number | undefined,
): boolean {
  let place = 0;
  for (const character of good) {
    const kept = spoiled.startsWith(character, place);
    const length = kept ? character.length : character < '\x80' ? undefined : replacementAt(character, place);
    if (length === undefined) return false;
    place += length;
  }
  return place === spoiled.length;
}

function isMojibake(good: string, spoiled: string): boolean {
  if (spoiled.length <= good.length) return false;
  const latin1 = (text: string): string => Buffer.from(text).toString('latin1');
  return [misread, latin1].some((read) => {
    const once = read(good);
    const unassigned = (mark: string): string => once.replace(/[\x80-\x9f]/g, mark);
    return (
      [once, read(once), unassigned('?'), unassigned('\ufffd')].includes(spoiled) ||
      // Text that was joined from several places may be spoiled in part.
      isSpoiledBy(good, spoiled, (character, place) => {
        const bytes = read(character);
        return spoiled.startsWith(bytes, place) ? bytes.length : undefined;
      })
    );
  });
}

/** A lost character leaves one mark, or one for each of its UTF-16 units or bytes. */
const MARK_COUNTS: ((character: string) => number)[] = [
  () => 1,
  (character) => character.length,
  (character) => Buffer.byteLength(character),
  () => 0,
];

function losesCharacters(good: string, spoiled: string, marksFor: (character: string) => number): boolean {
  return isSpoiledBy(good, spoiled, (character, place) => {
    const marks = marksFor(character);
    for (let index = 0; index < marks; index++) if (!isMark(spoiled[place + index])) return undefined;
    return marks;
  });
}

function howSpoiled(good: string, spoiled: string): Extract<CellPattern, { how: string }>['how'] | undefined {
  if (!NOT_ASCII.test(good)) return undefined;
  if (isMojibake(good, spoiled)) return 'mojibake';
  const loss = MARK_COUNTS.find((marksFor) => losesCharacters(good, spoiled, marksFor));
  if ((loss && loss('é') > 0) || good.replace(/\P{ASCII}+/gu, '?') === spoiled) return 'marks';
  if (good.search(/[\u{10000}-\u{10ffff}]/u) === spoiled.length && good.startsWith(spoiled)) return 'cut';
  // Text of another script that is simply shorter has not lost what a character set cannot hold.
  if (
    loss &&
    spoiled !== '' &&
    (!NOT_ASCII.test(spoiled) || spoiled === good.replace(/[\u{10000}-\u{10ffff}]/gu, ''))
  )
    return 'dropped';
  return good.normalize('NFD').replace(/\p{M}/gu, '') === spoiled ? 'accents' : undefined;
}

export function encodingClue(texts: Both<string>): CellPattern | undefined {
  if (!NOT_ASCII.test(texts.source) && !NOT_ASCII.test(texts.target)) return undefined;
  if (texts.source.normalize() === texts.target.normalize())
    return { cause: 'ENCODING', how: 'composed', side: 'target' };
  for (const side of sides.toReversed()) {
    const how = howSpoiled(texts[otherSide(side)], texts[side]);
    // A target that merely has more characters than the source is no sign of a loss on the source.
    if (how && (side === 'target' || how === 'mojibake' || how === 'marks'))
      return { cause: 'ENCODING', how, side };
  }
  return undefined;
}
