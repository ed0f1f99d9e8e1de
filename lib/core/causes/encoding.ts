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

/** Besides Latin-1, the character sets that servers and loaders commonly fall back on. */
const CHARACTER_SETS = [
  ...[1250, 1251, 1253, 1254, 1255, 1256, 1257, 874].map((page) => `windows-${page}`),
  ...[
    'iso-8859-2',
    'iso-8859-5',
    'koi8-r',
    'ibm866',
    'macintosh',
    'gbk',
    'big5',
    'shift_jis',
    'euc-jp',
    'euc-kr',
  ],
];
let decoders: TextDecoder[] | undefined;

/** Whether UTF-8 was read in one of those sets, or text in one of them was read as Latin-1. */
function isInOtherSet(good: string, spoiled: string): boolean {
  if (!NOT_ASCII.test(good) || !NOT_ASCII.test(spoiled)) return false;
  decoders ??= CHARACTER_SETS.map((name) => new TextDecoder(name));
  const utf8 = Buffer.from(good);
  const codes = spoiled.replace(/[^\0-\xff]/g, (one) =>
    WINDOWS.includes(one) ? String.fromCharCode(0x80 + WINDOWS.indexOf(one)) : one,
  );
  const latin1 = /[^\0-\xff]/.test(codes) ? undefined : Buffer.from(codes, 'latin1');
  return decoders.some((set) => set.decode(utf8) === spoiled || (latin1 && set.decode(latin1) === good));
}

/** Character sets share letters, so some cells of a column that one of them spoiled fit Latin-1 as well. */
export function encodingPatterns(texts: Both<string>): CellPattern[] {
  const { source, target } = texts;
  const cause = 'ENCODING';
  const marks = source.includes('\0') ? ['', ' ', '?', '\ufffd'] : [];
  if (marks.some((mark) => source.replaceAll('\0', mark) === target))
    return [{ cause, how: 'NUL', side: 'target' }];
  if (!NOT_ASCII.test(source) && !NOT_ASCII.test(target)) return [];
  if (source.normalize() === target.normalize()) return [{ cause, how: 'composed', side: 'target' }];
  return sides.toReversed().flatMap((side): CellPattern[] => {
    const [good, spoiled] = [texts[otherSide(side)], texts[side]];
    const how = howSpoiled(good, spoiled);
    return [
      // A target that merely has more characters than the source is no sign of a loss on the source.
      ...(how && (side === 'target' || how === 'mojibake' || how === 'marks')
        ? [{ cause, how, side } as const]
        : []),
      ...(isInOtherSet(good, spoiled) ? [{ cause, how: 'character set', side } as const] : []),
    ];
  });
}
