import type { Sequence } from '../../core/structure/inventory';
import type { TableName } from '../../core/table';
import { type Counted, furthestSql, isBehind, textsOf } from '../shared/furthest';
import { dialect } from './dialect';
import type { PostgresLink } from './link';
import { quoteText } from './quote-text';

/** A text column's default that is a sequence's number, perhaps padded, after a fixed start. */
const NUMBERED_TEXT = String.raw`^\(*(?:'([^']*)'::text \|\| )?(?:lpad)?\(*nextval\([^|]*$`;

/** Those that fill the tables' columns: identities, serials, and any `nextval` default. One that cycles is meant to be behind. */
const SEQUENCES = `
  WITH used(sequence, id, number) AS (
    SELECT refobjid, adrelid, adnum FROM pg_attrdef f JOIN pg_depend ON classid = 'pg_attrdef'::regclass AND objid = f.oid AND refclassid = 'pg_class'::regclass
    UNION SELECT objid, refobjid, refobjsubid::int2 FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype = 'i' AND refobjsubid > 0)
  SELECT json_build_object('schema', n.nspname, 'name', c.relname) AS table, attname AS column, format('%I.%I', sn.nspname, s.relname) AS path,
    seqincrement::text AS step, seqincrement < 0 AS falls, has_column_privilege(id, number, 'SELECT') AS visible,
    has_schema_privilege(sn.oid, 'USAGE') AND has_sequence_privilege(sequence, 'SELECT') AS readable,
    has_sequence_privilege(sequence, 'USAGE') AS usable, sequence::text AS oid, prefix
  FROM used JOIN pg_sequence ON seqrelid = sequence JOIN pg_class s ON s.oid = sequence JOIN pg_namespace sn ON sn.oid = s.relnamespace
  JOIN pg_class c ON c.oid = id JOIN pg_namespace n ON n.oid = c.relnamespace
  JOIN pg_attribute ON attrelid = id AND attnum = number JOIN pg_type t ON t.oid = atttypid
  LEFT JOIN LATERAL (
    SELECT COALESCE(found[1], '') AS prefix FROM pg_attrdef, regexp_match(pg_get_expr(adbin, adrelid), $3) found
    WHERE adrelid = id AND adnum = number AND t.typcategory = 'S' AND found IS NOT NULL) numbered ON true
  WHERE (n.nspname::text, c.relname::text) IN (SELECT * FROM unnest($1::text[], $2::text[])) AND NOT seqcycle
    AND (t.typcategory = 'N' OR prefix IS NOT NULL)
  ORDER BY n.nspname, c.relname, attnum`;

interface SequenceRow extends Counted {
  path: string;
  oid: string;
  step: string;
  visible: boolean;
  readable: boolean;
  usable: boolean;
  /** For a text column, what stands before the number. */
  prefix: string | null;
}

function furthestOf(row: SequenceRow): string {
  if (row.prefix === null) return furthestSql(dialect, row);
  const [text, prefix] = [`${dialect.quote(row.column)}::text`, quoteText(row.prefix)];
  const number = `substring(substr(${text}, length(${prefix}) + 1) FROM '^-?[0-9]{1,18}$')::bigint`;
  return `${row.falls ? 'MIN' : 'MAX'}(${number}) FILTER (WHERE starts_with(${text} COLLATE "C", ${prefix}))`;
}

/** With USAGE alone, a sequence tells its place only once it has been used. */
function nextSql({ path, oid, step, readable, usable }: SequenceRow): string {
  if (readable)
    return `SELECT (last_value::numeric + CASE WHEN is_called THEN ${step} ELSE 0 END)::text FROM ${path}`;
  return usable ? `SELECT (pg_sequence_last_value(${oid})::numeric + ${step})::text` : 'SELECT NULL::text';
}

export async function sequencesOf(link: PostgresLink, tables: readonly TableName[]): Promise<Sequence[]> {
  const rows = await link.all<SequenceRow>(
    SEQUENCES,
    tables.map(({ schema }) => schema),
    tables.map(({ name }) => name),
    NUMBERED_TEXT,
  );
  const lastSql = (row: SequenceRow): string =>
    `SELECT (${furthestOf(row)})::numeric::text FROM ${dialect.table(row.table)}`;
  // The rows are read first, so that an insert in between cannot make a sequence look behind.
  const lasts = await textsOf(
    rows.filter(({ visible }) => visible),
    lastSql,
    (sql) => link.all(sql),
  );
  const nexts = await textsOf(rows, nextSql, (sql) => link.all(sql));
  return rows.map((row) => {
    const { table, column, path, falls, visible } = row;
    const [next, last] = [nexts.get(row) ?? null, lasts.get(row) ?? null];
    const unread = !visible ? `"${column}"` : next === null && last !== null ? path : undefined;
    const [furthest, before] = [furthestOf(row), falls ? '>=' : '<='];
    return {
      table,
      column,
      name: path,
      falls,
      next,
      last,
      behind: unread !== undefined || (next !== null && isBehind(next, last, falls)),
      doubt: unread && `This account may not read ${unread}: grant it SELECT on that.`,
      fixSql: `SELECT setval(${quoteText(path)}, ${furthest}::bigint) FROM ${dialect.table(table)} HAVING (SELECT last_value FROM ${path}) ${before} ${furthest}`,
      advanceSql: (value) =>
        `SELECT setval(${quoteText(path)}, ${value}) FROM ${path} WHERE last_value ${before} ${value}`,
    };
  });
}
