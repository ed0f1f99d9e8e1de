import type { BlindSpot } from '../../core/reconcile/reach';
import type { Notice } from '../../core/run/notice';
import type { Column, Reference, TableEntry, TableIdentity, TableShape } from '../../core/table';
import type { Batch, Field } from '../../core/values/batch';
import type { Projection } from './projection';
import type { StatementLimit } from './statement-limit';

/** A column of a result, as the server announces it. `letter` is a boolean sent as t or f. */
export interface Heading {
  name: string;
  form: 'text' | 'bytes' | 'letter';
}

/** A driver's connection. It throws only `RowproofError`. */
export interface Link {
  /** A server adds the result's columns to `headings` before the first batch. `everyRow` is as in `TableShape`. */
  rows(sql: string, fields: readonly Field[], headings?: Heading[], everyRow?: boolean): AsyncIterable<Batch>;
  /** Resolves to the number of rows that the statement matched. */
  execute(sql: string): Promise<number>;
  /** `execute` for a rehearsal, where no setting keeps a write from waiting for a lock. */
  executeAtOnce?(sql: string): Promise<number>;
  close(): Promise<void>;
  statementLimit?: StatementLimit;
}

export interface Catalog {
  describeServer(): Promise<string>;
  listTables(): Promise<TableEntry[]>;
  /** Tables that `listTables` leaves out but a qualified name may reach. */
  tablesNamed?(name: string): Promise<TableEntry[]>;
  describeTable(table: TableEntry): Promise<TableShape>;
  identify?(table: TableShape): Promise<TableIdentity>;
  /** The column of a query that returns one. */
  describeQuery(sql: string): Promise<Omit<Column, 'name'>>;
  references(table: TableShape): Promise<Reference[]>;
  /** What a write to a table may do apart from the `references` that the account sees. */
  blindSpots?(table: TableShape, references: Reference[]): Promise<BlindSpot[]>;
  projectionOf?(view: TableShape): Promise<Projection | undefined>;
  /** For a view whose table is not known. Without this, any write to it may cascade. */
  blindSpotsBeneath?(view: TableShape): Promise<BlindSpot[]>;
  homeOf(table: TableShape): Promise<string>;
  hiddenColumns?(table: TableEntry): Promise<string[] | undefined>;
  feedOf?(table: TableShape): Promise<string | undefined>;
  /** Why a write to the table could not be rolled back, if it could not. */
  whyIrreversible?(table: TableShape): Promise<string | undefined>;
  checkSequences?(table: TableShape): Promise<Notice[]>;
}
