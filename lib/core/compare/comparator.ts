import type { Present } from '../values/value';

/** `tolerated` values are equal only because of the profile, an option or a narrower target, and the run counts them. */
export type Verdict = 'equal' | 'tolerated' | 'different';

/** When two cells' bytes prove them equal without decoding. They never prove a difference. */
export type ByteRule =
  | { kind: 'never' }
  | { kind: 'identical' }
  /** Also equal but for zeros that end a fraction, and tolerated once the source is rounded or cut to `keptDigits`. */
  | { kind: 'fraction'; keptDigits: number | null };

export interface Comparator {
  compare(source: Present, target: Present): Verdict;
  bytes: ByteRule;
  /**
   * Text that values which compare equal always share, if there is any.
   * It lets a comparison without a key bring such values together.
   */
  canonical?: (value: Present) => string;
  /** Why the target cannot hold every source value. */
  lossy?: string;
  /** What `tolerated` forgives. */
  tolerates?: string;
}

export const NEVER: ByteRule = { kind: 'never' };
export const IDENTICAL: ByteRule = { kind: 'identical' };

/** Values are equal when `read` gives the same text. One that it cannot read equals only the very same value. */
export function byReading(read: (value: Present) => string | undefined, bytes: ByteRule): Comparator {
  const canonical = (value: Present): string => {
    const form = read(value);
    return form === undefined ? `?${value.value}` : `=${form}`;
  };
  return {
    compare: (source, target) => (canonical(source) === canonical(target) ? 'equal' : 'different'),
    bytes,
    canonical,
  };
}

export function listChoices(choices: (string | false | undefined)[]): string | undefined {
  const given = choices.filter((choice) => typeof choice === 'string');
  return given.length < 2 ? given[0] : `${given.slice(0, -1).join(', ')} or ${given.at(-1)}`;
}
