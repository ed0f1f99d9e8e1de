import { firstDifference } from '../compare/clip';
import { foldCase, withoutLenientNoise } from '../compare/text';
import { type Both, bothSides, otherSide, sides } from '../side';
import type { Present } from '../values/value';
import type { ColumnFacts } from './column-facts';
import { quotedJson, spelledBytes } from './double-encoding';
import { encodingPatterns } from './encoding';
import type { Clue } from './pattern';

/** No unrelated edit looks like this. */
const TELLING = 1e-6;
/** Whitespace, a backslash, a character outside ASCII, or one letter in two cases. */
const UNUSUAL = /[^!-[\]-~]|^(.)\1$/i;
const TEXTUAL = new Set(['Text', 'Json', 'Array', 'Set', 'Opaque']);

const CUT_AT_NUL: Clue = { pattern: { cause: 'TRUNCATED', unit: 'NUL' }, chance: TELLING };

/** The values must be whole, not clipped. */
export function textClues(
  source: Present,
  target: Present,
  { lenient, length }: Pick<ColumnFacts, 'lenient' | 'length'>,
): Clue[] {
  if (source.type === 'Bytes' || target.type === 'Bytes') return byteClues({ source, target });
  if (!TEXTUAL.has(source.type) || !TEXTUAL.has(target.type)) return [];
  const texts = lenient
    ? { source: withoutLenientNoise(source.value), target: withoutLenientNoise(target.value) }
    : { source: source.value, target: target.value };
  const quoted = quotedJson(texts);
  if (quoted) return [{ pattern: quoted, chance: TELLING }];
  // Each pattern shows at the first place where the texts part, so most edits are ruled out there.
  const place = firstDifference(texts.source, texts.target);
  const parting = texts.source.charAt(place) + texts.target.charAt(place);
  const clues = place === texts.target.length ? truncationClues(source.value, target.value, length) : [];
  const plain = source.type === 'Text' && target.type === 'Text';
  if (!UNUSUAL.test(parting)) return clues;
  clues.unshift(...encodingPatterns(texts).map((pattern) => ({ pattern, chance: TELLING })));
  const clue = (plain && (whitespaceClue(texts) ?? caseClue(texts))) || escapesClue(texts);
  if (clue) clues.unshift(clue);
  return clues;
}

function byteClues(values: Both<Present>): Clue[] {
  const bytes = bothSides((side) =>
    Buffer.from(values[side].value, values[side].type === 'Bytes' ? 'base64' : 'utf8'),
  );
  const { length } = bytes.target;
  const spelled = spelledBytes(bytes);
  if (spelled) return [{ pattern: spelled, chance: TELLING }];
  if (length === 0 || !bytes.target.equals(bytes.source.subarray(0, length))) return [];
  const chance = isUsualLimit(length) ? 1e-3 : 0.1;
  return [
    { pattern: { cause: 'TRUNCATED', length, unit: 'byte' }, chance },
    ...(bytes.source.indexOf(0) === length ? [CUT_AT_NUL] : []),
  ];
}

function whitespaceClue({ source, target }: Both<string>): Clue | undefined {
  const same = (form: (text: string) => string): boolean => form(source) === form(target);
  if (!same((text) => text.replace(/[\s\u200b]+/g, ''))) return undefined;
  if (same((text) => text.trim()))
    return { pattern: { cause: 'WHITESPACE', where: 'ends' }, chance: TELLING };
  if (same((text) => text.replaceAll('\r\n', '\n')))
    return { pattern: { cause: 'WHITESPACE', where: 'line endings' }, chance: TELLING };
  // One character added or lost anywhere is often a space.
  const typo = Math.abs(source.length - target.length) === 1 && !same((text) => text.replace(/\s+/g, ' '));
  return { pattern: { cause: 'WHITESPACE', where: 'inside' }, chance: typo ? 0.15 : TELLING, enough: 1 };
}

function caseClue({ source, target }: Both<string>): Clue | undefined {
  const alike = (a: string, b: string): boolean =>
    foldCase(a) === foldCase(b) || a.toUpperCase() === b.toUpperCase();
  if (!alike(source.trim(), target.trim())) return undefined;
  let changed = 0;
  for (let index = 0; index < source.length && changed < 2; index++)
    if (source[index] !== target[index]) changed++;
  // One letter replaced by any other is now and then its own capital.
  const chance = changed < 2 ? 0.02 : TELLING;
  return { pattern: { cause: 'LETTER_CASE', trimmed: !alike(source, target) }, chance, enough: 1 };
}

const ESCAPES: Record<string, string> = { 0: '\0', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', Z: '\x1a' };

/** The ways in which a reader of escapes, or a filter, spoils text that was not escaped for it. */
const UNESCAPINGS: ((text: string) => string)[] = [
  (text) => text.replaceAll('\\', ''),
  (text) => text.replaceAll('\\\\', '\\'),
  (text) => text.replace(/\\([^]?)/g, '$1'),
  (text) => text.replace(/\\([^]?)/g, (_, next: string) => ESCAPES[next] ?? next),
  (text) =>
    text.replace(/\\([^%_]?)/g, (all, next: string) =>
      next === 'f' ? next : (ESCAPES[next] ?? (next || all)),
    ),
];

function escapesClue(texts: Both<string>): Clue | undefined {
  const side = sides.find((spoiled) => {
    const kept = texts[otherSide(spoiled)];
    return kept.includes('\\') && UNESCAPINGS.some((unescape) => unescape(kept) === texts[spoiled]);
  });
  return side && { pattern: { cause: 'ESCAPES_LOST', side }, chance: TELLING };
}

function isUsualLimit(length: number): boolean {
  const aroundPowerOfTwo = (length & (length - 1)) === 0 || (length & (length + 1)) === 0;
  return length % 10 === 0 || (length >= 16 && aroundPowerOfTwo);
}

/** A cut may have fallen on spaces that were then trimmed, or inside a character, so one cell fits several lengths. */
function truncationClues(source: string, target: string, declared: number | null): Clue[] {
  const kept = source.startsWith(target) ? target : target.trimEnd();
  const lost = source.slice(kept.length);
  if (lost.startsWith('\0') && !kept.includes('\0') && source.startsWith(kept)) return [CUT_AT_NUL];
  if (kept === '' || !source.startsWith(kept) || lost.trim() === '') return [];
  const spaces = Math.min(8, lost.search(/[^ ]/));
  const characters = kept.length - (kept.match(/[\udc00-\udfff]/g)?.length ?? 0);
  const nextBytes = Buffer.byteLength(String.fromCodePoint(lost.codePointAt(0) ?? 0));
  const clues: Clue[] = [];
  const sample = source.slice(0, kept.length + 40);
  function add(unit: 'character' | 'byte', least: number, more: number): void {
    for (let length = least; length <= least + more; length++) {
      const sameLength = Math.min(0.1, 1 / Math.sqrt(length));
      const usual = isUsualLimit(length);
      clues.push({
        pattern: { cause: 'TRUNCATED', length, unit },
        // A character lost at any place is sometimes the last one.
        chance: lost.length === 1 ? 0.15 : 1e-5,
        among: { pool: 'prefix', chance: sameLength },
        cost: length === declared ? 0.1 : usual ? 1 : 1 / sameLength,
        enough: length === declared || (length === least && usual) ? 1 : 3,
        sample,
        mayBeCode: length <= 3,
      });
    }
  }
  add('character', characters, spaces);
  add('byte', Buffer.byteLength(kept), Math.max(spaces, nextBytes - 1));
  return clues;
}
