import { formatCount } from '../../core/wording';
import { RowError } from '../row-error';

/** A server that is sent a larger statement ends the connection. */
export interface StatementLimit {
  bytes: number;
  /** The server's setting. */
  name: string;
}

export interface Statement {
  sql: string;
  /** How many rows it is about. */
  rows: number;
}

export function exceeds(sql: string, limit: StatementLimit | undefined): limit is StatementLimit {
  return limit !== undefined && sql.length * 3 > limit.bytes && Buffer.byteLength(sql) > limit.bytes;
}

export function overLimit(sql: string, { name }: StatementLimit): RowError {
  return new RowError(
    'row',
    `The row needs a statement of ${formatCount(Buffer.byteLength(sql))} bytes, which is over the server's ${name}. Raise that setting.`,
  );
}

/** One statement for all the rows, or as many as the limit needs. It throws if one row alone is too large. */
export function withinLimit<T>(
  rows: readonly T[],
  sqlOf: (rows: readonly T[]) => string,
  limit: StatementLimit | undefined,
): Statement[] {
  const sql = sqlOf(rows);
  if (!exceeds(sql, limit)) return [{ sql, rows: rows.length }];
  if (rows.length === 1) throw overLimit(sql, limit);
  const half = Math.ceil(rows.length / 2);
  return [rows.slice(0, half), rows.slice(half)].flatMap((some) => withinLimit(some, sqlOf, limit));
}
