import { at } from '../../core/at';
import type { Notice } from '../../core/run/notice';
import type { TableShape } from '../../core/table';
import { dialect } from './dialect';
import { quoteText } from './quote-text';
import type { PostgresLink } from './link';

/** Rising sequences that fill the table's columns: identities, serials, and any `nextval` default. */
const SEQUENCES = `
  SELECT DISTINCT a.attname AS column, s.seqrelid::regclass::text AS sequence, has_sequence_privilege(s.seqrelid, 'SELECT') AS readable,
    s.seqincrement::text AS step
  FROM pg_attribute a
  LEFT JOIN pg_attrdef f ON f.adrelid = a.attrelid AND f.adnum = a.attnum
  JOIN pg_depend d ON (d.classid = 'pg_attrdef'::regclass AND d.objid = f.oid)
    OR (d.classid = 'pg_class'::regclass AND d.deptype = 'i' AND d.refobjid = a.attrelid AND d.refobjsubid = a.attnum)
  JOIN pg_sequence s ON s.seqrelid = CASE WHEN d.deptype = 'i' THEN d.objid ELSE d.refobjid END
  WHERE a.attrelid = $1::regclass AND s.seqincrement > 0 AND a.atttypid::regtype::text IN ('smallint', 'integer', 'bigint', 'numeric')`;

/** An insert with its own key does not advance a sequence, so the application's next insert could collide. */
export async function checkSequences(link: PostgresLink, table: TableShape): Promise<Notice[]> {
  const name = dialect.table(table);
  const notices: Notice[] = [];
  const sequences = await link.all<{ column: string; sequence: string; readable: boolean; step: string }>(
    SEQUENCES,
    name,
  );
  for (const { column, sequence, readable, step } of sequences) {
    const nextValue = readable
      ? `(SELECT last_value::numeric + CASE WHEN is_called THEN ${step} ELSE 0 END FROM ${sequence})`
      : 'NULL::numeric';
    const rows = await link.all<{ next: string | null; highest: string | null; behind: boolean | null }>(
      `SELECT next::text, highest::text, next <= highest AS behind FROM (SELECT ${nextValue} AS next, max(${dialect.quote(column)}) AS highest FROM ${name}) found`,
    );
    const { next, highest, behind } = at(rows, 0);
    if (highest === null || behind === false) continue;
    const state = next === null ? 'could not be read and may be behind' : `would next give ${next}`;
    notices.push({
      code: 'SEQUENCE_BEHIND',
      column,
      detail: `The target's sequence ${sequence} ${state}, but the table holds values up to ${highest}, so a later insert could collide. To advance it: SELECT setval(${quoteText(sequence)}, ${highest})`,
    });
  }
  return notices;
}
