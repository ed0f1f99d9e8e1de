import type { Mark } from '../acceptances/marks';
import type { Clue } from '../causes/pattern';
import type { Both, Side } from '../side';
import { sumOf } from '../sum-of';
import { isNull, type Row, type Value } from '../values/value';

/** Each type of difference, with the summary field that counts it. */
export const counterOf = {
  MISSING_IN_TARGET: 'missingInTargetCount',
  MISSING_IN_SOURCE: 'missingInSourceCount',
  ROW_MISMATCH: 'rowMismatchesCount',
  SCHEMA_MISMATCH: 'schemaDifferencesCount',
  DUPLICATE_KEY: 'duplicateKeysCount',
  NULL_KEY: 'nullKeysCount',
  EXTRA_IN_TARGET: 'extraInTargetCount',
} as const;

export type DifferenceType = keyof typeof counterOf;
export const differenceTypes = Object.keys(counterOf) as [DifferenceType, ...DifferenceType[]];

export const differenceLabels: Record<DifferenceType, string> = {
  MISSING_IN_TARGET: 'Source only',
  MISSING_IN_SOURCE: 'Target only',
  ROW_MISMATCH: 'Rows that differ',
  SCHEMA_MISMATCH: 'Schema differences',
  DUPLICATE_KEY: 'Duplicate key',
  NULL_KEY: 'NULL key',
  EXTRA_IN_TARGET: 'Extra in target',
};

export type Counters = Record<(typeof counterOf)[DifferenceType] | 'totalDifferences', number>;

export type Counts = Partial<Record<DifferenceType, number>>;

export function addCounts(counts: Counts, differences: Iterable<Pick<Difference, 'type'>>): Counts {
  for (const { type } of differences) counts[type] = (counts[type] ?? 0) + 1;
  return counts;
}

export function countersFrom(...parts: Counts[]): Counters {
  const countOf = (type: DifferenceType): number => sumOf(parts, (counts) => counts[type] ?? 0);
  const byType = Object.fromEntries(differenceTypes.map((type) => [counterOf[type], countOf(type)]));
  return { ...byType, totalDifferences: sumOf(differenceTypes, countOf) } as Counters;
}

export interface ColumnDiff {
  column: string;
  sourceValue: Value;
  targetValue: Value;
  /** What a field function makes of the source value. */
  expectedValue?: Value;
}

/** What it takes to read a difference's rows again. */
export interface Locator {
  /** The matching key exactly as each side returned it. */
  keys: Partial<Both<Row>>;
  /** For a duplicate: it is the side's row number `ordinal` of its key, counted from 0. */
  duplicate?: { side: Side; ordinal: number };
  /** The size of the rows, by which re-reads are batched. */
  weight: number;
  /** A checksum of each side's row as the scan read it, by which re-verify knows untouched rows without decoding them. */
  prints?: Both<number>;
  accepted?: Mark[];
}

export interface Difference {
  type: DifferenceType;
  key: [column: string, value: Value][];
  columnDiffs: ColumnDiff[];
  /** Each side's values of the run's compared columns; null when the side has no such row. */
  rows: Both<Row | null>;
  detail?: string;
  locator?: Locator;
  /** How many keys of each side come before this one in its slice. */
  place?: Both<number>;
  /** What the whole values said of their cause, for the columns whose values are kept clipped. */
  clues?: [column: string, clues: Clue[]][];
  /** The prints of the whole values, for what is kept clipped. */
  prints?: [column: string, print: string][];
  accepted?: Mark[];
}

/** About how many bytes a difference takes, in memory or as text. Batches and pages are bounded by it. */
export function sizeOf({ key, columnDiffs, rows }: Difference): number {
  const ofValue = (value: Value): number => 40 + (isNull(value) ? 0 : value.value.length);
  let size = 300;
  for (const [, value] of key) size += 3 * ofValue(value);
  for (const row of [rows.source, rows.target]) for (const value of row ?? []) size += ofValue(value);
  for (const diff of columnDiffs) size += 60 + ofValue(diff.sourceValue) + ofValue(diff.targetValue);
  return size;
}

/** `FIXED` was written by a reconcile, and `GONE` no longer differed when a reconcile read it. */
export const differenceStates = ['OPEN', 'FIXED', 'GONE', 'ACCEPTED'] as const;
export type DifferenceState = (typeof differenceStates)[number];

const unfixableReasons: Partial<Record<DifferenceType, string>> = {
  SCHEMA_MISMATCH:
    'A schema difference is not fixed by writing rows. Change the table or the column mapping.',
  DUPLICATE_KEY: 'Reconcile cannot tell rows with the same key apart. Remove the extra row yourself.',
  NULL_KEY: 'A row with a NULL key cannot be matched. Give it a key, or choose another key.',
};

/** Why reconcile can never fix a difference of this type; undefined when it can. */
export function whyUnfixable(type: DifferenceType, keyless: boolean): string | undefined {
  return (
    unfixableReasons[type] ??
    (keyless ? 'A comparison without a key only reports. Give the entity a key to reconcile.' : undefined)
  );
}
