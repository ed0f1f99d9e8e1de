import type { Session } from '../connectors/connector';
import { isRowproofError, RowproofError } from '../core/errors';
import type { QueryOptions } from '../core/run/options';
import type { TableShape } from '../core/table';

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
