import { sameName, type Widget } from '../../core/apps/definition';
import { limits } from '../../core/apps/limits';
import type { QueryResult } from '../../core/apps/views';
import type { TypeKind } from '../../core/table';
import { formatDecimal, parseDecimal, roundDecimal } from '../../core/values/decimal';
import type { AppReader } from './app-reader';
import { composeQuery } from './compose-query';
import { runQuery } from './run-query';

/** A database adds these exactly by itself. */
const ADDABLE: TypeKind[] = ['integer', 'decimal', 'interval', 'boolean', 'bits'];
const CELL = 'w.rowproof_cell';

/** An average may never end, so it keeps four places, or six digits if that is more. */
function printed(amount: string | null, measure: Widget['measure']): string | null {
  const number = parseDecimal(amount ?? '');
  if (!number) return amount;
  return formatDecimal(measure === 'avg' ? roundDecimal(number, Math.max(4, 6 - number.exponent)) : number);
}

/** The result of a widget that carries no marks: a summary, or a table over SQL. */
export async function runWidget(
  reader: AppReader,
  { source, groupBy, measure, measureColumn }: Widget,
  bytes: number = limits.resultBytes,
): Promise<QueryResult> {
  const { quote } = reader.dialect.base;
  const from = `FROM ${quote(source)} w`;
  if (groupBy === null) {
    const saved = reader.source.definition.queries.find(({ technicalId }) => sameName(technicalId, source));
    return runQuery(reader, saved?.sql ?? `SELECT * ${from}`, undefined, bytes);
  }
  const cell = measure === 'count' || measureColumn === null ? undefined : `w.${quote(measureColumn)}`;
  const grouped = async (name: string, cells: string, order: string): Promise<QueryResult> => {
    const sql = await composeQuery(
      reader,
      `SELECT w.${quote(groupBy)} AS rowproof_group, ${cell ?? 1} AS rowproof_cell ${from}`,
      (rows) =>
        `SELECT w.rowproof_group, ${cells} FROM (${rows}) w GROUP BY 1 ORDER BY ${order} IS NULL, ${order} DESC, 1`,
    );
    return { ...(await reader.query(sql, { rows: limits.groups, bytes })), columns: [groupBy, name] };
  };
  if (!cell) return grouped('rows', 'COUNT(*)', 'COUNT(*)');

  const [name, own] = [`${measure} of ${measureColumn}`, `${measure}(${CELL})`];
  const adds = measure === 'sum' || measure === 'avg';
  const { queries } = await reader.session();
  const type = (await queries?.describe?.(await composeQuery(reader, `SELECT ${cell} ${from}`)))?.type;
  if (type && (adds ? ADDABLE.includes(type.kind) : type.kind !== 'text')) return grouped(name, own, own);

  const amount = reader.dialect.amount(CELL, type);
  const summary = reader.dialect.summary(measure, amount);
  const leftOut = `SUM(COUNT(${CELL}) - COUNT(${amount})) OVER ()`;
  const { rows, ...result } = await grouped(name, `${summary}, ${leftOut}`, `${summary} + 0`);
  const [, largest = null, left = 0] = rows[0] ?? [];
  if (!adds && largest === null) return grouped(`${name}, as text`, own, own);
  return {
    ...result,
    rows: rows.map(([group = null, value = null]) => [group, printed(value, measure)]),
    leftOut: Number(left),
  };
}
