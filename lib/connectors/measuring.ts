import type { Column } from '../core/table';

/** What keeps a sum or a variance within a database's arithmetic. It is decided from the column's extremes. */
export interface Guard {
  /** Each value is first divided by ten to this power. */
  shrink: number;
  /** The least value, after that division. Taken from each value, it keeps the digits that a variance needs. */
  low: string;
  /** The sum may not fit in 64 bits. */
  large: boolean;
}

/** One aggregate over a read's rows. Text is ordered and told apart by its bytes, whatever its collation. */
export type Measure =
  | { kind: 'rows' }
  /** `trace` is a cheap number that an edit of any of the values is all but sure to change. */
  | { kind: 'count' | 'min' | 'max' | 'distinct' | 'trace'; column: Column }
  /** The variance is the population's. */
  | { kind: 'sum' | 'variance'; column: Column; guard: Guard }
  | { kind: 'custom'; sql: string };

/** The SQL of the aggregates in which databases differ. Undefined says that the database cannot compute one. */
export interface Measuring {
  /** How many aggregates go in one statement. */
  atOnce: number;
  extreme(which: 'MIN' | 'MAX', column: Column, ref: string): string | undefined;
  /** What `COUNT(DISTINCT …)` counts. */
  distinct(column: Column, ref: string): string;
  sum(column: Column, ref: string, guard: Guard): string;
  variance(column: Column, ref: string, guard: Guard): string;
  trace(column: Column, ref: string): string | undefined;
}
