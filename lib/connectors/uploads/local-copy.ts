import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type Database from 'better-sqlite3';
import { at } from '../../core/at';
import { diskFull, isOutOfSpace } from '../../core/disk-full';
import { messageOf, RowproofError } from '../../core/errors';
import type { FileRow } from '../../core/files/options';
import { dialect } from '../sqlite/dialect';
import { digitsSql, rules, toCell, toColumn } from './cells';
import { type Patch, unpackRows } from './stored';
import { createRowsSql, createViewSql, rowsTable, SCHEMA, SHOWN_SQL, type ShownUpload } from './tables';

/** How much of one import, and of the edits since, the copy holds. */
export interface Held {
  contentId: string;
  chunks: number;
  rows: number;
  revision: number;
  stamp: string;
}

export interface Edit {
  revision: number;
  stamp: string;
  rowId: bigint;
  /** Null deletes the row. */
  patch: Patch | null;
}

const LOCK_WAIT_MS = 30_000;

export function unusableCopy(path: string, error: unknown): RowproofError {
  if (isOutOfSpace(error)) return diskFull('the local copy of the uploads, in the data directory');
  return new RowproofError(
    'CONNECTION_FAILED',
    `Uploads: their local copy in ${dirname(path)} cannot be used (${messageOf(error)}). That folder must be writable. It may be deleted, since the store holds every upload.`,
  );
}

/**
 * The SQLite file in which SQL reads the uploads. Processes that share a data directory fill it together:
 * each step is one short transaction, and does nothing unless the copy is still as its caller last saw it.
 */
export class LocalCopy {
  private readonly digitsOf: (float: number) => string;

  private constructor(private readonly database: Database.Database) {
    const digits = database
      .prepare<[number], string>(`SELECT ${digitsSql('x')} FROM (SELECT ? AS x)`)
      .pluck();
    this.digitsOf = (float) => digits.get(float) ?? '';
  }

  static async open(path: string): Promise<LocalCopy> {
    const { default: Driver } = await import('better-sqlite3');
    let database: Database.Database | undefined;
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      database = new Driver(path, { timeout: LOCK_WAIT_MS });
      if (database.pragma('journal_mode', { simple: true }) !== 'wal')
        database.exec('PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL');
      database.exec(`PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; ${SCHEMA}`);
      return new LocalCopy(database);
    } catch (error) {
      database?.close();
      throw unusableCopy(path, error);
    }
  }

  close(): void {
    this.database.close();
  }

  /** Text that changes whenever the uploads that readers see do, other than by an edit. */
  shown(): string {
    return this.database.prepare<[], string>(SHOWN_SQL).pluck().get() ?? '[]';
  }

  held(contentId: string): Held | undefined {
    return this.database
      .prepare<[string], Held>('SELECT * FROM rowproof_held WHERE contentId = ?')
      .get(contentId);
  }

  /** Starts on an import's rows, in place of what it held of them. */
  begin(upload: ShownUpload, revision: number, seen: Held | undefined): void {
    const { contentId } = upload;
    this.step(contentId, seen, () => {
      if (seen) {
        this.replaceViews(this.shownUploads().filter((one) => one.contentId !== contentId));
        this.drop(contentId);
      }
      this.database.exec(createRowsSql(upload));
      return { contentId, chunks: 0, rows: 0, revision, stamp: contentId };
    });
  }

  addChunk({ layout: { columns } }: ShownUpload, firstRowId: bigint, chunk: Uint8Array, seen: Held): void {
    const [rows, first] = [unpackRows(chunk), firstRowId + BigInt(seen.rows)];
    this.step(seen.contentId, seen, () => {
      this.run('INSERT INTO rowproof_chunks VALUES (?, ?, ?, ?)', seen.contentId, seen.chunks, first, chunk);
      const insert = this.database.prepare(
        `INSERT INTO ${rowsTable(seen.contentId)} VALUES (?${', ?'.repeat(columns.length)})`,
      );
      rows.forEach(([, values], index) => {
        const cells = columns.map((column, place) => toCell(values[place] ?? null, column, this.digitsOf));
        insert.run(first + BigInt(index), cells);
      });
      return { ...seen, chunks: seen.chunks + 1, rows: seen.rows + rows.length };
    });
  }

  addEdits(upload: ShownUpload, edits: Edit[], seen: Held): void {
    this.step(seen.contentId, seen, () => {
      for (const edit of edits) this.apply(upload, edit);
      const { revision, stamp } = edits.at(-1) ?? seen;
      return { ...seen, revision, stamp };
    });
  }

  /** Puts these uploads before readers all at once, and drops the rows of any other. False if it did nothing. */
  show(uploads: ShownUpload[], isWhole: (held: Held) => boolean, seen: string): boolean {
    const wanted = JSON.stringify(uploads);
    const held = (): Held[] => this.database.prepare<[], Held>('SELECT * FROM rowproof_held').all();
    if (wanted === seen && this.shown() === seen && held().length === uploads.length) return true;
    return this.database
      .transaction(() => {
        const kept = new Set(uploads.map(({ contentId }) => contentId));
        const whole = held().filter((one) => kept.has(one.contentId) && isWhole(one));
        if (this.shown() !== seen || whole.length < kept.size) return false;
        this.replaceViews(uploads);
        for (const { contentId } of held().filter((one) => !kept.has(one.contentId))) this.drop(contentId);
        return true;
      })
      .immediate();
  }

  /** A row as the grid shows it. Undefined if there is none, or its import has been replaced. */
  row({ contentId, layout }: ShownUpload, rowId: bigint): FileRow | undefined {
    const cells = layout.columns.map((column, place) => rules.shown(toColumn(column), `c${place}`));
    const sql = `SELECT ${cells.join(', ')} FROM ${rowsTable(contentId)} WHERE id = ?`;
    return this.database.transaction(
      () => this.held(contentId) && this.database.prepare<[bigint], FileRow>(sql).raw().get(rowId),
    )();
  }

  private step(contentId: string, seen: Held | undefined, work: () => Held): void {
    this.database
      .transaction(() => {
        if (JSON.stringify(this.held(contentId)) !== JSON.stringify(seen)) return;
        this.run(
          `INSERT INTO rowproof_held VALUES (:contentId, :chunks, :rows, :revision, :stamp)
           ON CONFLICT DO UPDATE SET chunks = :chunks, rows = :rows, revision = :revision, stamp = :stamp`,
          work(),
        );
      })
      .immediate();
  }

  private run(sql: string, ...values: unknown[]): void {
    this.database.prepare(sql).run(...values);
  }

  private apply({ contentId, layout }: ShownUpload, { revision, rowId, patch }: Edit): void {
    const table = rowsTable(contentId);
    this.run(
      'INSERT INTO rowproof_edits VALUES (?, ?, ?, ?)',
      contentId,
      revision,
      rowId,
      JSON.stringify(patch),
    );
    this.run(
      patch ? `INSERT OR IGNORE INTO ${table} (id) VALUES (?)` : `DELETE FROM ${table} WHERE id = ?`,
      rowId,
    );
    for (const [place, value] of Object.entries(patch ?? {})) {
      const cell = toCell(value, at(layout.columns, Number(place)), this.digitsOf);
      this.run(`UPDATE ${table} SET c${Number(place)} = ? WHERE id = ?`, cell, rowId);
    }
  }

  private drop(contentId: string): void {
    this.database.exec(`DROP TABLE ${rowsTable(contentId)}`);
    this.run('DELETE FROM rowproof_held WHERE contentId = ?', contentId);
  }

  private shownUploads(): ShownUpload[] {
    return JSON.parse(this.shown()) as ShownUpload[];
  }

  private replaceViews(uploads: ShownUpload[]): void {
    const viewsOf = (list: ShownUpload[]): Map<string, string> =>
      new Map(list.map((upload) => [createViewSql(upload), upload.name]));
    const [before, after] = [viewsOf(this.shownUploads()), viewsOf(uploads)];
    for (const [sql, name] of before)
      if (!after.has(sql)) this.database.exec(`DROP VIEW ${dialect.quote(name)}`);
    for (const sql of after.keys()) if (!before.has(sql)) this.database.exec(sql);
    this.run('REPLACE INTO rowproof_shown VALUES (1, ?)', JSON.stringify(uploads));
  }
}
