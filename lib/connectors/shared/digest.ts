import { at } from '../../core/at';
import type { TableRead } from '../../core/plan/plan';
import type { DigestField, Selection } from '../connector';
import type { Dialect, Hashing } from './dialect';
import { fromSql, keyColumnsOf, refOf, selectWord } from './reads';

/** A LIMIT keeps the planner from merging the subquery, which would hash each row once per use. */
const NO_LIMIT = '9223372036854775807';

/**
 * Returns the number of rows, of hashed rows and of distinct keys, then two sums, then for each
 * field that is rounded how many values that changed.
 *
 * Each row is hashed with SHA-256 over its cells, each written as `N` for NULL or as
 * `<bytes>:<text>`, so no two rows share an encoding. Two 60-bit pieces of every hash
 * are added up exactly, which needs no sort and no buffer that could overflow.
 */
export function digestSql(
  dialect: Dialect,
  hashing: Hashing,
  read: TableRead,
  fields: DigestField[],
  selection: Selection,
): string {
  const encode = ({ index, digits }: DigestField): string => {
    const field = at(read.fields, index);
    const ref = refOf(dialect, read.table, field.column);
    const text = hashing.text(field, ref, digits);
    return `CASE WHEN ${dialect.select({ column: field.column }, ref)} IS NULL THEN 'N' ELSE ${hashing.concat([hashing.byteLength(text), "':'", text])} END`;
  };
  const hash = (these: DigestField[]): string => hashing.sha256(hashing.concat(these.map(encode)));
  const keyColumns = keyColumnsOf(read);
  const unique =
    keyColumns.length === 0 ||
    read.table.indexes.some(
      (index) =>
        index.unique &&
        index.columns.every((name) =>
          keyColumns.some((column) => column.name === name && !column.expression),
        ),
    );
  const key = unique ? '' : `, ${hash(read.key.map((index) => ({ index, digits: null })))} AS k`;
  const changed = fields.flatMap(({ index, digits }) => {
    if (digits === null) return [];
    const field = at(read.fields, index);
    const ref = refOf(dialect, read.table, field.column);
    return [`CASE WHEN ${hashing.text(field, ref, digits)} <> ${hashing.text(field, ref, null)} THEN 1 END`];
  });
  const marks = changed.map((sql, place) => `, ${sql} AS r${place}`).join('');
  const counts = changed.map((_, place) => `, COUNT(r${place})`).join('');
  const sum = (from: number): string => `SUM(${hashing.hexToInteger(`SUBSTR(h, ${from}, 15)`)})`;
  return (
    `${selectWord(read.table)} COUNT(*), COUNT(h), ${unique ? 'COUNT(*)' : 'COUNT(DISTINCT k)'}, ${sum(1)}, ${sum(16)}${counts} ` +
    `FROM (SELECT ${hash(fields)} AS h${key}${marks} ${fromSql(dialect, read, selection)} LIMIT ${selection.limit ?? NO_LIMIT}) hashed`
  );
}
