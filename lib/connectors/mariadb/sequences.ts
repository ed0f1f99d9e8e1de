import type { Notice } from '../../core/run/notice';
import type { TableShape } from '../../core/table';
import type { MysqlLink } from '../mysql/link';
import { about } from '../mysql/names';
import { unlessRefused } from '../shared/reach';
import { dialect } from './dialect';

/** The catalog spells every such default so, `NEXT VALUE FOR` too. A text that merely reads alike is in quotes. */
const FROM_SEQUENCE = /^nextval\(((?:`(?:[^`]|``)+`\.?){1,2})\)$/;

/**
 * An insert with its own key does not advance a sequence, so the application's next insert could collide.
 * The server hands out values from a cache that cannot be seen without taking one, so all of it counts as unused.
 */
export async function checkSequences(link: MysqlLink, table: TableShape): Promise<Notice[]> {
  const defaults = await link.all<{ name: string; sql: string }>(
    `SELECT COLUMN_NAME AS name, COLUMN_DEFAULT AS \`sql\` FROM information_schema.COLUMNS
     WHERE ${about(table)} AND COLUMN_DEFAULT IS NOT NULL AND NUMERIC_SCALE = 0 ORDER BY ORDINAL_POSITION`,
  );
  const notices: Notice[] = [];
  for (const { name, sql } of defaults) {
    const sequence = FROM_SEQUENCE.exec(sql)?.[1];
    if (!sequence) continue;
    const [{ highest } = { highest: null }] = await link.all<{ highest: string | null }>(
      `SELECT CAST(MAX(${dialect.quote(name)}) AS CHAR) AS highest FROM ${dialect.table(table)}`,
    );
    if (highest === null) continue;
    const safe = link.all(
      `SELECT 1 FROM ${sequence} WHERE increment < 0
         OR ${highest} < GREATEST(start_value, CAST(next_not_cached_value AS DECIMAL(40)) - CAST(cache_size AS DECIMAL(20)) * GREATEST(increment, 1))`,
    );
    // A sequence that this account may not read is taken to be behind.
    if ((await unlessRefused(safe))?.length) continue;
    notices.push({
      code: 'SEQUENCE_BEHIND',
      column: name,
      detail: `The target's sequence ${sequence} may be behind the table, which holds values up to ${highest}, so a later insert could collide. To advance it if it is: SELECT SETVAL(${sequence}, ${highest})`,
    });
  }
  return notices;
}
