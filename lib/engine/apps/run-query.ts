import { type Definition, sameName, type Widget } from '../../core/apps/definition';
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

function ungroupedSql({ queries }: Definition, source: string, from: string): string {
  return queries.find(({ technicalId }) => sameName(technicalId, source))?.sql ?? `SELECT * FROM ${from}`;
}

/** The result of a widget that carries no marks: a summary, or a table over SQL. */
export function runWidget(reader: AppReader, widget: Widget, bytes?: number): Promise<QueryResult> {
  const { quote } = reader.dialect.base;
  const { groupBy, measure, measureColumn } = widget;
  const from = quote(widget.source);
  if (groupBy === null)
    return runQuery(reader, ungroupedSql(reader.source.definition, widget.source, from), undefined, bytes);
  const [value, name] =
    measure === 'count' || measureColumn === null
      ? ['COUNT(*)', 'rows']
      : [`${measure.toUpperCase()}(w.${quote(measureColumn)})`, `${measure} of ${measureColumn}`];
  const sql = `SELECT w.${quote(groupBy)}, ${value} AS ${quote(name)} FROM ${from} w GROUP BY 1 ORDER BY ${value} IS NULL, 2 DESC, 1`;
  return runQuery(reader, sql, limits.groups, bytes);
}
