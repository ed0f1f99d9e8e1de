import { keyOf, type Sequence } from '../../core/structure/inventory';
import type { TableName } from '../../core/table';
import { quoteText } from '../mysql/dialect';
import type { MysqlLink } from '../mysql/link';
import { isNamed } from '../mysql/names';
import { furthestSql, isBehind } from '../shared/furthest';
import { unlessRefused } from '../shared/reach';
import { dialect } from './dialect';

/** The catalog spells every such default so, `NEXT VALUE FOR` too. A text that merely reads alike is in quotes. */
const FROM_SEQUENCE = /^nextval\(((?:`(?:[^`]|``)+`\.?){1,2})\)$/;

/**
 * The server hands out values from a cache that cannot be seen without taking one, so all of it counts as unused.
 * Only a sequence that is less than a cache from its start is known to have none.
 */
async function describe(link: MysqlLink, table: TableName, column: string, path: string): Promise<Sequence> {
  const [state] =
    (await unlessRefused(
      link.all<Record<'start' | 'uncached' | 'step' | 'cache', string>>(
        `SELECT CAST(start_value AS CHAR) AS start, CAST(next_not_cached_value AS CHAR) AS uncached,
           CAST(IF(increment = 0, @@auto_increment_increment, increment) AS CHAR) AS step, CAST(IF(cache_size > 1, cache_size, 0) AS CHAR) AS \`cache\` FROM ${path}`,
      ),
    )) ?? [];
  const falls = state?.step.startsWith('-') ?? false;
  const [{ last } = { last: null }] = await link.all<{ last: string | null }>(
    `SELECT CAST(${furthestSql(dialect, { table, column, falls })} AS CHAR) AS last FROM ${dialect.table(table)}`,
  );
  const cached = BigInt(state?.cache ?? 0) * BigInt(state?.step ?? 0);
  const earliest = BigInt(state?.uncached ?? 0) - cached;
  const next = !state
    ? null
    : (falls ? earliest > BigInt(state.start) : earliest < BigInt(state.start))
      ? state.uncached
      : String(earliest);
  const behind = next === null ? last !== null : isBehind(next, last, falls);
  const why = state
    ? 'The server does not say how much of its cache is used.'
    : 'This account may not read it: grant it SELECT on that.';
  // Far enough for no cache to be in doubt.
  const advanceSql = (value: string): string => `SELECT SETVAL(${path}, ${BigInt(value) + cached})`;
  return {
    table,
    column,
    name: path,
    falls,
    next,
    last,
    behind,
    doubt: behind && !(state && isBehind(state.uncached, last, falls)) ? why : undefined,
    fixSql: advanceSql(last ?? '0'),
    showsValue: true,
    advanceSql,
  };
}

export async function sequencesOf(link: MysqlLink, tables: readonly TableName[]): Promise<Sequence[]> {
  const wanted = new Set(tables.map(keyOf));
  const sequences: Sequence[] = [];
  for (const schema of new Set(tables.map((table) => table.schema))) {
    const defaults = await link.all<{ name: string; column: string; sql: string }>(
      `SELECT TABLE_NAME AS name, COLUMN_NAME AS \`column\`, COLUMN_DEFAULT AS \`sql\` FROM information_schema.COLUMNS
       WHERE ${isNamed('TABLE_SCHEMA', quoteText(schema))} AND COLUMN_DEFAULT LIKE 'nextval(%' AND NUMERIC_SCALE = 0 ORDER BY 1, ORDINAL_POSITION`,
    );
    for (const { name, column, sql } of defaults) {
      const path = FROM_SEQUENCE.exec(sql)?.[1];
      if (path && wanted.has(keyOf({ schema, name })))
        sequences.push(await describe(link, { schema, name }, column, path));
    }
  }
  return sequences;
}
