/** Words a cause: what was seen, what to do about it, and which option would let it pass. */
import type { DifferenceType } from '../run/difference';
import type { RunOptions } from '../run/options';
import { otherSide } from '../side';
import { showInvisible } from '../values/changed-span';
import { isNull, type Value } from '../values/value';
import { countOf, formatCount } from '../wording';
import type { CauseView } from './cause';
import type { Cause } from './find-causes';
import type { CellPattern, KeyValues, Pattern } from './pattern';
import { KEYS_CHANGED, suggestionFor, toleranceFor } from './remedies';

const QUOTED_PAIRS = 4;
const LONGEST = 60;

/** Backticks mark names and values in a sentence, so one inside them is shown by its look-alike. */
function code(text: string): string {
  return `\`${showInvisible(text, false).replaceAll('`', 'ˋ')}\``;
}

function plainValue(value: Value): string {
  if (isNull(value)) return 'NULL';
  const characters = [...value.value.slice(0, LONGEST * 2 + 2)];
  return characters.length > LONGEST ? `${characters.slice(0, LONGEST).join('')}…` : value.value;
}

function quote(value: Value): string {
  if (isNull(value)) return 'NULL';
  return value.value === '' ? 'empty text' : code(showInvisible(plainValue(value), true));
}

export function keyText(key: KeyValues): string {
  const values = key.map(([, value]) => plainValue(value)).join(', ');
  return key.length === 1 ? values : `(${values})`;
}

function keyNames(key: KeyValues): string {
  return code(key.length === 1 ? (key[0]?.[0] ?? '') : `(${key.map(([column]) => column).join(', ')})`);
}

function shiftText(seconds: number, nanos: number): string {
  const [size, fraction] =
    seconds < 0 && nanos > 0 ? [-seconds - 1, 1e9 - nanos] : [Math.abs(seconds), nanos];
  const decimals = fraction === 0 ? '' : `.${String(fraction).padStart(9, '0').replace(/0+$/, '')}`;
  const parts = [
    [Math.floor(size / 86_400), 'day'],
    [Math.floor(size / 3600) % 24, 'hour'],
    [Math.floor(size / 60) % 60, 'minute'],
    [decimals ? 0 : size % 60, 'second'],
  ] as const;
  return [
    ...parts.filter(([count]) => count > 0).map(([count, unit]) => countOf(count, unit)),
    ...(decimals ? [`${size % 60}${decimals} seconds`] : []),
    seconds < 0 ? 'earlier' : 'later',
  ].join(' ');
}

function roundingText(to: number | string): string {
  if (typeof to === 'string') return `the ${to}`;
  if (to < 0) return `a multiple of ${(10n ** BigInt(-to)).toLocaleString('en-US')}`;
  return to === 0 ? 'a whole number' : countOf(to, 'decimal place');
}

const ROUNDINGS = { nearest: 'rounded', down: 'rounded down', up: 'rounded up', cut: 'cut' };

const ENCODINGS = {
  mojibake: 'has UTF-8 misread as Latin-1 (mojibake)',
  'character set': 'was read in the wrong character set (mojibake)',
  NUL: 'has lost its NUL characters',
  marks: 'has `?` in place of lost characters',
  dropped: 'has lost characters outside ASCII',
  cut: 'ends where its first four-byte character should be',
  accents: 'has lost its accents',
  composed: 'has its accents in another Unicode form',
};

const WHITESPACE = {
  ends: 'leading or trailing whitespace',
  'line endings': 'line endings',
  inside: 'whitespace',
};

/** The predicate of a sentence whose subject is the column. */
function cellText(pattern: CellPattern): string {
  switch (pattern.cause) {
    case 'TIME_SHIFT':
      return `is exactly ${shiftText(pattern.seconds, pattern.nanos)} on the target`;
    case 'TRUNCATED':
      return `is cut at ${pattern.unit === 'NUL' ? 'its first NUL character' : countOf(pattern.length, pattern.unit)} on the target`;
    case 'ROUNDED':
      return `is ${ROUNDINGS[pattern.way]} to ${roundingText(pattern.to)} on the target`;
    case 'SCALED':
      return `is ${pattern.divided ? 'divided' : 'multiplied'} by ${pattern.factor} on the target`;
    case 'LETTER_CASE':
      return `differs only in letter case${pattern.trimmed ? ' and surrounding whitespace' : ''}`;
    case 'WHITESPACE':
      return `differs only in ${WHITESPACE[pattern.where]}`;
    case 'ENCODING':
      return `${ENCODINGS[pattern.how]} on the ${pattern.side}`;
    case 'ESCAPES_LOST':
      return `lacks backslashes on the ${pattern.side} that the ${otherSide(pattern.side)} has`;
    case 'NULL_REPLACED':
      return pattern.side === 'target'
        ? `is NULL on the source and ${quote(pattern.value)} on the target`
        : `is ${quote(pattern.value)} on the source and NULL on the target`;
    case 'BECAME_NULL':
      return 'has a value on the source and is NULL on the target';
    case 'CONSTANT_VALUE':
      return `varies on the source and is always ${quote(pattern.value)} on the target`;
    case 'WRAPPED':
      return `has wrapped around as an integer of ${pattern.bits} bits on the target`;
    case 'DOUBLE_ENCODED':
      return `is encoded a second time, as ${pattern.as}, on the ${pattern.side}`;
    case 'VALUE_MAPPED': {
      const more = pattern.pairs.length - QUOTED_PAIRS;
      const pairs = pattern.pairs.slice(0, QUOTED_PAIRS).map(([from, to]) => `${quote(from)} → ${quote(to)}`);
      return `is mapped to other values on the target (${pairs.join(', ')}${more > 0 ? ` and ${formatCount(more)} more` : ''})`;
    }
  }
}

const ROW_TEXTS: Record<DifferenceType, [one: string, many: string]> = {
  MISSING_IN_TARGET: ['row is missing from the target', 'rows are missing from the target'],
  MISSING_IN_SOURCE: ['row is only on the target', 'rows are only on the target'],
  ROW_MISMATCH: ['row differs', 'rows differ'],
  SCHEMA_MISMATCH: ['difference is in the schema', 'differences are in the schema'],
  DUPLICATE_KEY: ['row repeats a key', 'rows repeat a key'],
  NULL_KEY: ['row has NULL in its key', 'rows have NULL in their key'],
  EXTRA_IN_TARGET: [
    'row is on the target although the entity filter excludes it',
    'rows are on the target although the entity filter excludes them',
  ],
};

function explanationOf(pattern: Pattern, type: DifferenceType, columns: string[], count: number): string {
  const subject = columns.map(code).join(' and ');
  const rows = countOf(count, 'row');
  const lone = countOf(count, ...ROW_TEXTS[type]);
  switch (pattern.cause) {
    case 'COLUMNS_SWAPPED':
      return `${subject} hold each other's values on the target in ${rows}.`;
    case 'KEY_RANGE_MISSING': {
      const { ranges, rangeCount, everyRow } = pattern;
      if (everyRow)
        return `${lone}, and the ${type === 'MISSING_IN_TARGET' ? 'target' : 'source'} has no row at all.`;
      const bounds = ranges.map(({ first, last }) => `${code(keyText(first))} to ${code(keyText(last))}`);
      const more = rangeCount > ranges.length ? ` and ${formatCount(rangeCount - ranges.length)} more` : '';
      const where =
        rangeCount === 1 ? 'one unbroken key range' : `${formatCount(rangeCount)} unbroken key ranges`;
      return `${lone} in ${where}: ${keyNames(ranges[0]?.first ?? [])} ${bounds.join(', ')}${more}.`;
    }
    case 'NEWEST_ROWS_MISSING':
      return `${lone}, ${count === 1 ? 'the' : 'all of them the'} newest${pattern.byTime ? '' : ' by key'}: ${keyNames(pattern.from)} from ${code(keyText(pattern.from))} on.`;
    case 'UNEXPLAINED':
      return subject
        ? `${subject} differs in ${rows} that ${count === 1 ? 'fits' : 'fit'} no pattern.`
        : `${lone}, and no pattern explains ${count === 1 ? 'it' : 'them'}.`;
    default:
      return type === 'ROW_MISMATCH'
        ? `${subject} ${cellText(pattern)} in ${rows}.`
        : `${lone}, because the key ${subject} ${cellText(pattern)}.`;
  }
}

export interface CountedCause extends Omit<Cause, 'rows'>, Pick<CauseView, 'id' | 'count' | 'found'> {
  /** A pattern would tell of values that the reader may not see. */
  withheld?: boolean;
}

export function describeCause(
  { id, pattern, type, columns, count, found, withheld }: CountedCause,
  options: RunOptions,
): CauseView {
  const told = count === 0 ? found : count;
  const changesKeys = type !== 'ROW_MISMATCH' && columns.length > 0;
  const suggestion = changesKeys ? KEYS_CHANGED : suggestionFor(pattern, type);
  return {
    id,
    cause: pattern.cause,
    column: columns[0] ?? null,
    columns,
    differenceType: type,
    count,
    found,
    explanation: withheld
      ? `${code(columns[0] ?? '')} differs in ${countOf(told, 'row')}. Why is withheld, because it would tell of a masked column.`
      : explanationOf(pattern, type, columns, told),
    suggestion: withheld ? 'Ask someone whose role may read the column.' : suggestion,
    // No option loosens how keys are matched.
    tolerate: changesKeys ? null : toleranceFor(pattern, options),
  };
}
