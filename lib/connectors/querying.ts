/** What a database needs for rules and for the SQL console. A connector that has no SQL leaves it out. */
import type { Operator } from '../core/rules/checks';
import type { Token } from '../core/sql/tokens';
import type { Column } from '../core/table';
import type { Dialect } from './shared/dialect';

export type { QueryResult } from '../core/apps/views';

export interface QueryLimits {
  rows: number;
  bytes: number;
}

export type MomentType = 'date' | 'time' | 'date_time';

/**
 * The SQL in which databases differ for rules. `ref` names a column. Every text that
 * a member yields or takes compares byte by byte, trailing spaces included.
 */
export interface RuleDialect {
  base: Dialect;
  /** Sticky; matches one comment. */
  comment: RegExp;
  /** Functions, in upper case, that act on the server even in a read-only transaction. */
  actingFunctions?: RegExp;
  /** The name by which the database would look up a table spelled this way. */
  tableName(token: Pick<Token, 'kind' | 'text'>): string;
  /** Set where a WITH inside a query does not always see the outer WITH, and reads a table of that name instead. */
  innerWithIsBlind?: boolean;
  /** An index is of no use to an order that goes on after its columns. */
  sortsWholeForTies?: boolean;
  /** Between AS and the body of a WITH query that is searched once for each row of another. */
  materialized: string;
  /** Joins a few values to the table after it, where that is faster than IN when no index serves. */
  hashJoin?: string;

  literal(text: string): string;
  /** Where a plain literal would compare loosely, makes it compare byte by byte. */
  exact?(literal: string): string;
  concat(texts: string[]): string;
  trimEnd(text: string, character: string): string;
  /** The cell as a user reads it. */
  shown(column: Column, ref: string): string;
  /** The cell as checks read it, the same on every database: a fraction ends in no zero, and a boolean is 1 or 0. */
  text(column: Column, ref: string): string;
  integerText(integer: string): string;
  /** Whether the text is the pieces, in order, with any text between them. */
  matches(text: string, pieces: string[]): string;
  /** Whether the text holds `needle`, ignoring case as far as the database can. */
  searches(text: string, needle: string): string;
  /** Whether the text is a real `YYYY-MM-DD HH:MM:SS.FFFFFFFFF`. */
  isMoment(text: string): string;
  /** False or NULL for a cell that is no number. */
  compareNumber(column: Column, ref: string, operator: Operator, numeral: string): string;
  /** Undefined unless the column's own type can be trusted to hold such moments. */
  compareMoment?(
    column: Column,
    ref: string,
    type: MomentType,
    operator: Operator,
    moment: string,
  ): string | undefined;
  /** The cell in a form that is equal exactly when its value is; undefined when only its text will do. */
  identity(column: Column, ref: string): string | undefined;
  /** Whether `=` works between the columns as they are, and holds whenever the cells are exactly equal. */
  joinable(a: Column, b: Column): boolean;
}
