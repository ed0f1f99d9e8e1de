/** The driver reads any bytes that are not UTF-8 as U+FFFD, so different texts would look equal. */
import { isUtf8 } from 'node:buffer';
import type Database from 'better-sqlite3';
import { at } from '../../core/at';
import { RowproofError } from '../../core/errors';
import type { Field } from '../../core/values/batch';
import type { Cell } from './cells';

export type CellCheck = (cell: Cell, index: number) => void;

/** Makes a check for each query's cells. A column's bytes are read only once it shows that character. */
export function brokenTextChecks(
  database: Database.Database,
  label: string,
): (sql: string, fields: readonly Field[]) => CellCheck {
  database.function('rowproof_utf8', { deterministic: true }, (bytes) => Number(isUtf8(bytes as Buffer)));
  const utf8 = database.pragma('encoding', { simple: true }) === 'UTF-8';
  return (sql, fields) => {
    const checked = new Set<number>();
    return (cell, index) => {
      if (!utf8 || typeof cell !== 'string' || !cell.includes('\ufffd') || checked.has(index)) return;
      checked.add(index);
      const ref = `rowproof_${index}`;
      const broken = `CASE WHEN typeof(${ref}) = 'text' THEN NOT rowproof_utf8(CAST(${ref} AS BLOB)) END`;
      if (!database.prepare(`SELECT 1 FROM (${sql}) WHERE ${broken}`).get()) return;
      throw new RowproofError(
        'QUERY_FAILED',
        `${label}: the column "${at(fields, index).column.name}" holds text that is not valid UTF-8, which cannot be read exactly. Correct that text, or leave the column out.`,
      );
    };
  };
}
