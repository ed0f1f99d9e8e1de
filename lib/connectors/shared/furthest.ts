import type { TableName } from '../../core/table';
import type { Dialect } from './dialect';

const TABLES_AT_ONCE = 100;

export interface Counted {
  table: TableName;
  column: string;
  falls: boolean;
}

export function furthestSql(dialect: Dialect, { column, falls }: Counted): string {
  return `${falls ? 'MIN' : 'MAX'}(${dialect.quote(column)})`;
}

/** One text for each item, from a query for each that gives one value, in few round trips. */
export async function textsOf<T>(
  items: readonly T[],
  queryOf: (item: T) => string,
  all: (sql: string) => Promise<{ place: number; value: string | null }[]>,
): Promise<Map<T | undefined, string | null>> {
  const selects = items.map((item, place) => `SELECT ${place} AS place, (${queryOf(item)}) AS value`);
  const texts = new Map<T | undefined, string | null>();
  for (let from = 0; from < selects.length; from += TABLES_AT_ONCE)
    for (const { place, value } of await all(selects.slice(from, from + TABLES_AT_ONCE).join(' UNION ALL ')))
      texts.set(items[place], value);
  return texts;
}

/** Whether a sequence that gives `next` has yet to pass `last`. */
export function isBehind(next: string | bigint, last: string | null, falls: boolean): boolean {
  if (last === null || !/^-?\d/.test(last)) return false;
  const whole = BigInt(last.replace(/\..*/, ''));
  return falls ? BigInt(next) >= whole : BigInt(next) <= whole;
}
