export interface Span {
  /** The text is divided into what both share at the start, what differs, and what both share at the end. */
  before: string;
  changed: string;
  after: string;
}

function splitsPair(text: string, index: number): boolean {
  return /[\udc00-\udfff]/.test(text.charAt(index));
}

/** Where `text` differs from `other`, with at most `lead` characters kept before that place. */
export function changedSpan(text: string, other: string, lead = Infinity): Span {
  let start = 0;
  while (start < text.length && text[start] === other[start]) start++;
  if (splitsPair(text, start) || splitsPair(other, start)) start--;
  let shared = 0;
  const longest = Math.min(text.length, other.length) - start;
  while (shared < longest && text[text.length - 1 - shared] === other[other.length - 1 - shared]) shared++;
  if (splitsPair(text, text.length - shared)) shared--;

  const from = start - lead > 1 ? start - lead + Number(splitsPair(text, start - lead)) : 0;
  return {
    before: (from > 0 ? '…' : '') + text.slice(from, start),
    changed: text.slice(start, text.length - shared),
    after: text.slice(text.length - shared),
  };
}

const GLYPHS: Record<string, string> = { ' ': '·', '\t': '→', '\n': '↵', '\r': '␍', '\0': '␀' };

/** Gives characters that cannot be seen, or that would move the text around them, a visible form. With `spaces`, so are spaces at an end or in a row. */
export function showInvisible(text: string, spaces: boolean): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Z}]/gu, (character, index: number) => {
    const betweenWords = (text[index - 1] ?? ' ') !== ' ' && (text[index + 1] ?? ' ') !== ' ';
    if (character === ' ' && (!spaces || betweenWords)) return character;
    return GLYPHS[character] ?? codePointOf(character);
  });
}

/** Two texts that differ only in how their accents are composed look the same, so the code points are shown. */
export function spelledApart(changed: string, text: string, other: string): string {
  return text.normalize() === other.normalize() ? changed.replace(/[^ -~]/gu, codePointOf) : changed;
}

function codePointOf(character: string): string {
  return `‹U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}›`;
}
