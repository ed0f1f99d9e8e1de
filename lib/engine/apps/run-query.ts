import { limits } from '../../core/apps/limits';
import type { QueryResult } from '../../core/apps/views';
import type { AppReader } from './app-reader';
import { composeQuery } from './compose-query';

export async function runQuery(
  reader: AppReader,
  sql: string,
  rows: number = limits.queryRows.usual,
  bytes: number = limits.resultBytes,
): Promise<QueryResult> {
  return reader.query(await composeQuery(reader, sql), { rows, bytes });
}
