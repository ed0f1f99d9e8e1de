import type { Side } from '../side';
import type { Value } from '../values/value';
import type { RowSet } from './row-set';

export type TimeUnit = 'millisecond' | 'second' | 'minute' | 'hour' | 'day';
/** `cut` drops digits, which for a negative number is not rounding down. */
export type Rounding = 'nearest' | 'down' | 'up' | 'cut';

/** A rule that turns a source value into the target's. It is stored, and worded when it is read. */
export type CellPattern =
  | { cause: 'TIME_SHIFT'; seconds: number; nanos: number; of: 'timestamps' | 'dates' | 'times' }
  | { cause: 'TRUNCATED'; length: number; unit: 'character' | 'byte' }
  | { cause: 'TRUNCATED'; unit: 'NUL' }
  | { cause: 'ROUNDED'; to: number | TimeUnit; way: Rounding; float?: boolean }
  | { cause: 'SCALED'; factor: string; divided: boolean }
  | { cause: 'LETTER_CASE'; trimmed: boolean }
  | { cause: 'WHITESPACE'; where: 'ends' | 'line endings' | 'inside' }
  | {
      cause: 'ENCODING';
      how: 'mojibake' | 'character set' | 'NUL' | 'marks' | 'dropped' | 'cut' | 'accents' | 'composed';
      side: Side;
    }
  | { cause: 'ESCAPES_LOST'; side: Side }
  /** `side` is the one that holds `value` where the other has NULL. */
  | { cause: 'NULL_REPLACED'; value: Value; side: Side }
  | { cause: 'BECAME_NULL' }
  | { cause: 'CONSTANT_VALUE'; value: Value }
  | { cause: 'WRAPPED'; bits: number }
  | { cause: 'DOUBLE_ENCODED'; as: 'a JSON string' | 'Base64 text' | 'hexadecimal text'; side: Side }
  | { cause: 'VALUE_MAPPED'; pairs: [source: Value, target: Value][] };

export type KeyValues = [column: string, value: Value][];

export interface KeyBounds {
  first: KeyValues;
  last: KeyValues;
}

export type Pattern =
  | CellPattern
  | { cause: 'COLUMNS_SWAPPED' }
  /** `ranges` lists the longest few of `rangeCount`. */
  | { cause: 'KEY_RANGE_MISSING'; ranges: KeyBounds[]; rangeCount: number; everyRow: boolean }
  /** `from` is the first missing key or, with `byTime`, the earliest value of a column of dates. */
  | { cause: 'NEWEST_ROWS_MISSING'; from: KeyValues; byTime: boolean }
  | { cause: 'UNEXPLAINED' };

/** Differences that share a pattern. `rows` counts them in the order of the run's listing. */
export interface Match {
  pattern: Pattern;
  rows: RowSet;
}

/** A proven pattern of one column. It explains the `count` cells of its sets that were still open. */
export interface Claim {
  pattern: CellPattern;
  sets: RowSet[];
  count: number;
  /** How many different observations it rests on. */
  samples?: number;
}

/** Edits of one general shape. A pattern must stand out among them, not only among all of a column's edits. */
export type Pool = 'prefix' | 'near' | 'multiple' | 'null' | 'days' | 'hours' | 'minutes' | 'seconds';

/** One cell's word for a pattern that it fits exactly, with how little that would mean in an unrelated edit. */
export interface Clue {
  pattern: CellPattern;
  /** At most how likely an unrelated edit is to fit the pattern too. */
  chance: number;
  /** The same, for an edit that is known to be of the pool's shape. */
  among?: { pool: Pool; chance: number; cost?: number };
  /** How many patterns of this kind would have done as well. */
  cost?: number;
  /** This many rows prove it when nothing else in the column is left to explain. */
  enough?: number;
  /** Cells that share this text repeat one observation, and so count for less. */
  sample?: string;
  /** With fewer different observations than this, any two values would fit some pattern of the kind. */
  leastSamples?: number;
  /** A few values that each repeat and fit this pattern are more likely codes that were mapped. */
  mayBeCode?: boolean;
}
