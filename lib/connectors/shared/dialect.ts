import type { Column } from '../../core/table';
import type { Field } from '../../core/values/batch';
import type { Present, Value } from '../../core/values/value';
import type { Measuring } from '../measuring';

/** The SQL in which databases differ. `ref` is SQL that names the column. */
export interface Dialect {
  quote(name: string): string;
  /** Yields the cell in the form that `Batch` describes. */
  select(field: Field, ref: string): string;
  /** Sorts and compares in Rowproof's key order, so equal means exactly equal. */
  ordered(column: Column, ref: string): string;
  /** What a search compares with `operand`: one that an index can serve, though it may match too much. */
  searched(column: Column, ref: string): string;
  /** A value to compare with; undefined when the column could not hold it. */
  operand(value: Present, column: Column, use: 'searched' | 'ordered'): string | undefined;
  /** Whether merely naming the value in a search could fail it. Such keys are compared in key order instead. */
  failsSearch?(value: Present, column: Column): boolean;
  /** What follows a column in place of `IN (operands)`, where the database reads many of them faster that way. */
  among?(column: Column, operands: readonly string[]): string | undefined;
  /** Tests for text that has no Unicode without converting the column, which a write may refuse to do. */
  sameBytes?(value: Present, column: Column, ref: string): string | undefined;
  /** A value to write. */
  literal(value: Value, column: Column): string;
  /** A query that gives what a `VALUES` list of literals would, where the database reads many rows faster that way. */
  selectRows?(columns: readonly Column[], valuesOf: (index: number) => Value[]): string | undefined;

  /** Whether `(a, b) > (x, y)` uses an index. Where it does not, `a > x OR (a = x AND b > y)` does. */
  seeksByRow: boolean;
  /** Set where such a seek needs the columns as they are searched, and the key order's collation after each value. */
  seekCollation?: string;
  /** Precedes the rows in `(a, b) IN (…)`. */
  rowListPrefix: string;
  /** Locks the rows that a query reads, and leaves out those that another session has locked. */
  lockClause: string;
  begin: string;
  locking: Locking;
  insertInto(table: string, columns: string, identity: boolean): string;
  update: string;
  /** Whether `UPDATE … FROM (VALUES …) v (a, b)` works, and gives a value the type that `CASE` would. */
  updatesFromValues?: boolean;
  createIndex(table: string, name: string, keys: { column: Column; ref: string }[]): string | undefined;
  hashing?: Hashing;
  measuring: Measuring;
}

export interface Locking {
  /** They begin a transaction that waits for a lock only briefly, since it holds others meanwhile. */
  begin: string[];
  /** They begin one that is never committed, and take the lock that any write to the table needs. */
  beginRehearsal(table: string): string[];
  /** Precedes a rehearsal's write, where it takes that to keep it from waiting. */
  atOnce?: string;
}

export interface Hashing {
  /** The cell as text that is the same on every database, without zeros that end a fraction. */
  text(field: Field, ref: string, digits: number | null): string;
  byteLength(text: string): string;
  /** NULL if any part is. */
  concat(parts: string[]): string;
  /** As 64 lower-case hex digits. */
  sha256(text: string): string;
  /** Fifteen hex digits as an exact integer. */
  hexToInteger(hex: string): string;
}
