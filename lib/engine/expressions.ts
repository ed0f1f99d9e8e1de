import type { Session } from '../connectors/connector';
import { isRowproofError, RowproofError } from '../core/errors';
import type { QueryOptions } from '../core/run/options';
import type { Column, TableShape } from '../core/table';

/** A server checks a query under this condition, and reads no row for it. */
export const NO_ROW = '1 = 0';

/** Names the field at fault when a server refuses a query with the request's SQL text, and takes one without. */
export function blameSql(
  session: Session,
  table: TableShape,
  field: keyof QueryOptions,
): (error: unknown) => Promise<never> {
  return async (error) => {
    if (!isRowproofError(error) || error.code !== 'QUERY_FAILED') throw error;
    await session.count(table, NO_ROW).catch(() => Promise.reject(error));
    throw new RowproofError(error.code, error.message, { [`queryOptions.${field}`]: error.message });
  };
}

/** Intervals are then known only by the text that their database prints. */
export function withIntervalsAsText(table: TableShape): TableShape {
  const asText = (column: Column): Column =>
    column.type.kind === 'interval' ? { ...column, type: { kind: 'opaque', name: 'interval' } } : column;
  return { ...table, columns: table.columns.map(asText) };
}

export async function describeExpression(session: Session, table: TableShape, sql: string): Promise<Column> {
  if (session.describeExpression) return session.describeExpression(table, sql);
  throw new RowproofError(
    'INVALID_INPUT',
    `"${table.label}" runs no SQL as it is compared, so it takes no expression. Name its columns instead, with their types set as it is read.`,
  );
}

/** Has the database type each normalization. The result bears the name of the column that it stands in for. */
export async function describeNormalizations(
  session: Session,
  table: TableShape,
  rules: readonly { column: string; sql: string }[],
): Promise<Column[]> {
  const columns: Column[] = [];
  for (const { column, sql } of rules) {
    try {
      // A condition refuses aggregates and sets of rows, either of which would change the rows that are read.
      await session.count(table, `${NO_ROW} AND (${sql}) IS NULL`);
      columns.push({ ...(await describeExpression(session, table, sql)), name: column });
    } catch (error) {
      if (!isRowproofError(error) || error.code !== 'QUERY_FAILED') throw error;
      throw new RowproofError(
        'INVALID_SQL',
        `The normalization of "${column}" cannot be used. ${error.message}`,
      );
    }
  }
  return columns;
}
