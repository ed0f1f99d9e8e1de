/**
 * How the local copy is laid out. It holds the store's chunks and edits as they are, for comparisons. For SQL
 * it has a table of each import's values with the edits applied, and a view of that under the upload's name.
 */
import type { FileOptions } from '../../core/files/options';
import { ROW_ID } from '../shared/rules/dataset-sql';
import { dialect } from '../sqlite/dialect';
import { affinityOf } from './cells';
import type { UploadLayout } from './stored';

/** An upload as the copy shows it. */
export interface ShownUpload {
  name: string;
  contentId: string;
  layout: UploadLayout;
  options: FileOptions;
}

export const SCHEMA = `
  CREATE TABLE IF NOT EXISTS rowproof_shown (id INTEGER PRIMARY KEY CHECK (id = 1), uploads TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS rowproof_held (
    contentId TEXT PRIMARY KEY, chunks INTEGER NOT NULL, rows INTEGER NOT NULL, revision INTEGER NOT NULL, stamp TEXT NOT NULL
  );
  CREATE TABLE IF NOT EXISTS rowproof_chunks (
    contentId TEXT REFERENCES rowproof_held ON DELETE CASCADE, place INTEGER, firstRowId INTEGER NOT NULL, body BLOB NOT NULL,
    PRIMARY KEY (contentId, place)
  );
  CREATE TABLE IF NOT EXISTS rowproof_edits (
    contentId TEXT REFERENCES rowproof_held ON DELETE CASCADE, revision INTEGER, rowId INTEGER NOT NULL, patch TEXT NOT NULL,
    PRIMARY KEY (contentId, revision)
  )`;

export const SHOWN_SQL = 'SELECT uploads FROM rowproof_shown';

export function rowsTable(contentId: string): string {
  return dialect.quote(`rowproof_${contentId}`);
}

export function createRowsSql({ contentId, layout }: ShownUpload): string {
  const cells = layout.columns.map((column, place) => `c${place} ${affinityOf(column)}`);
  return `CREATE TABLE ${rowsTable(contentId)} (id INTEGER PRIMARY KEY, ${cells.join(', ')})`;
}

export function createViewSql({ name, contentId, layout }: ShownUpload): string {
  const cells = layout.columns.map((column, place) => `c${place} AS ${dialect.quote(column.name)}`);
  return `CREATE VIEW ${dialect.quote(name)} AS SELECT id AS ${ROW_ID}, ${cells.join(', ')} FROM ${rowsTable(contentId)}`;
}
