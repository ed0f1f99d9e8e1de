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

function isMojibake(good: string, spoiled: string): boolean {
  if (spoiled.length <= good.length) return false;
  const latin1 = (text: string): string => Buffer.from(text).toString('latin1');
  return [misread, latin1].some((read) => {
    const once = read(good);
    const unassigned = (mark: string): string => once.replace(/[\x80-\x9f]/g, mark);
    return [once, read(once), unassigned('?'), unassigned('\ufffd')].includes(spoiled);
  });
}

/** A lost character leaves one mark, or one for each of its UTF-16 units or bytes. */
const MARK_COUNTS: ((character: string) => number)[] = [
  () => 1,
  (character) => character.length,
  (character) => Buffer.byteLength(character),
  () => 0,
];

/** Whether `spoiled` is `good` with some characters outside ASCII given up for marks. */
function losesCharacters(good: string, spoiled: string, marksFor: (character: string) => number): boolean {
  let place = 0;
  for (const character of good) {
    if (spoiled.startsWith(character, place)) {
      place += character.length;
      continue;
    }
    if (character < '\x80') return false;
    for (let marks = marksFor(character); marks > 0; marks--) if (!isMark(spoiled[place++])) return false;
  }
  return place === spoiled.length;
}

function howSpoiled(good: string, spoiled: string): Extract<CellPattern, { how: string }>['how'] | undefined {
  if (!NOT_ASCII.test(good)) return undefined;
  if (isMojibake(good, spoiled)) return 'mojibake';
  const loss = MARK_COUNTS.find((marksFor) => losesCharacters(good, spoiled, marksFor));
  if (loss && loss('é') > 0) return 'marks';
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
