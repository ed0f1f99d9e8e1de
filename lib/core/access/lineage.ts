/** The ways in which one database shows a table's values under other names. */
import { mayPair } from '../names';
import type { TableName } from '../table';

export interface DerivedColumn {
  name: string;
  /** The names that it is computed from. Null when those could be any. */
  uses: string[] | null;
  /** It is the one column that it uses, unchanged. */
  plain?: true;
}

/** A view, a parent table, or a table's own generated columns. */
export interface Lineage {
  table: TableName;
  /** Null when the account is not told, so that it could be any table. */
  reads: TableName[] | null;
  /**
   * `inherited` is for a parent, whose rows are those of the table that it reads. `same` is for a view that keeps the
   * names of fields that nothing lists, and `unknown` for one that may not.
   */
  columns: DerivedColumn[] | 'inherited' | 'same' | 'unknown';
  /** Its definition could not be read. Any that could replaces it. */
  guessed?: true;
}

/** What must be withheld of it when a column of a table that it reads is. Null stands for the whole table. */
export function derivedFrom({ columns }: Lineage, column: string | null): (string | null)[] {
  if (column === null || columns === 'unknown') return [null];
  if (typeof columns === 'string') return [column];
  return columns
    .filter(({ uses }) => uses?.some((name) => mayPair(name, column)) ?? true)
    .map(({ name }) => name);
}

/** The columns of the table that it reads which hold the very values of one of its own. */
export function originalsOf({ columns }: Lineage, column: string): string[] {
  if (typeof columns === 'string') return columns === 'unknown' ? [] : [column];
  return columns.flatMap(({ name, uses, plain }) => (plain && mayPair(name, column) && uses) || []);
}
