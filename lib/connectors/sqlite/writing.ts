import type { Column } from '../../core/table';
import type { Present, Value } from '../../core/values/value';
import type { Manner } from '../connector';
import { type Unchecked, WriteDialect } from '../shared/write-dialect';
import { dialect } from './dialect';

class SqliteWriting extends WriteDialect {
  command = 'sqlite3 -bail DATABASE < FILE';
  settings = ['PRAGMA foreign_keys = ON'];
  override begin = 'BEGIN IMMEDIATE';
  /** The transaction already holds the file's write lock. */
  override lockClause = '';
  /** A table's own ON CONFLICT REPLACE would delete the row that is in the way. */
  override onConflict = ' OR ABORT';

  /** `defer_foreign_keys` would only count violations, and orphans that the file has already upset that count. */
  override unchecked({ together }: Manner): Unchecked | undefined {
    return together ? { before: 'PRAGMA foreign_keys = OFF', after: 'PRAGMA foreign_keys = ON' } : undefined;
  }

  /** The lock that a commit needs, which even a reader can keep from it. */
  beginRehearsal(): string[] {
    return ['BEGIN EXCLUSIVE'];
  }

  /** The shell drops a carriage return that ends a line, even within a string. */
  override scriptLiteral(value: Value, column: Column): string {
    const plain = dialect.literal(value, column);
    if (!plain.includes('\r')) return plain;
    let number = 0;
    while (plain.includes(`<CR${number}>`)) number++;
    return `replace(${plain.replaceAll('\r', `<CR${number}>`)}, '<CR${number}>', char(13))`;
  }

  /** A value is tested as the file spells it, since the shell lacks the function that searches by key go through. */
  override holds(column: Column, ref: string, value: Present): string[] {
    const literal = this.scriptLiteral(value, column);
    return [`${ref} = ${literal}`, `${ref} COLLATE BINARY = ${literal}`];
  }
}

export const writing = new SqliteWriting(dialect);
