import { at } from '../../core/at';
import type { TableRead } from '../../core/plan/plan';
import type { Field } from '../../core/values/batch';
import type { DigestField, Hasher, Selection } from '../connector';
import { ValueLost } from '../row-error';
import type { Dialect } from './dialect';
import { allRows, INTEGER, type SqlDatabase, textOf } from './link';
import { fromSql, keyColumnsOf, refOf, selectWord } from './reads';

/** The SQL of hashing, for which there is no standard. */
export interface Hashing {
  /** The cell as text that is the same on every database, without zeros that end a fraction. */
  text(field: Field, ref: string, digits: number | null): string;
  byteLength(text: string): string;
  /** NULL if any part is. */
  concat(parts: string[]): string;
  /** As 64 lower-case hex digits. */
  sha256(text: string): string;
  /** Fifteen hex digits as an exact integer. */
  hexToInteger(hex: string): string;
}

export function sqlHasher({ link, dialect }: SqlDatabase, hashing: Hashing): Hasher {
  return {
    async digest(read, fields, selection) {
      const sql = digestSql(dialect, hashing, read, fields, selection);
      const results = Array<Field>(5 + fields.filter(({ digits }) => digits !== null).length).fill(INTEGER);
      const [row = []] = await allRows(link, read.table, sql, results).catch((error: unknown) => {
        // Such rows may yet be read one by one. Until then they have a count and no hash.
        if (!(error instanceof ValueLost)) throw error;
        return allRows(link, read.table, `SELECT COUNT(*) ${fromSql(dialect, read, selection)}`, [INTEGER]);
      });
      const [rows, hashed, distinct, low, high, ...changed] = row.map(textOf);
      return {
        rows: Number(rows),
        hash: hashed === rows && distinct === rows ? `${rows}:${low}:${high}` : null,
        rounded: fields.map(({ digits }) => (digits === null ? 0 : Number(changed.shift() ?? 0))),
      };
    },
  };
}

/** A limit keeps the planner from merging the subquery, which would hash each row once per use. */
const EVERY_ROW = 2n ** 63n - 1n;

/**
 * Returns the number of rows, of hashed rows and of distinct keys, then two sums, then for each
 * field that is rounded how many values that changed.
 *
 * Each row is hashed with SHA-256 over its cells, each written as `N` for NULL or as
 * `<bytes>:<text>`, so no two rows share an encoding. Two 60-bit pieces of every hash
 * are added up exactly, which needs no sort and no buffer that could overflow.
 */
function digestSql(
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
  const rows = `SELECT ${hash(fields)} AS h${key}${marks} ${fromSql(dialect, read, selection)}`;
  return (
    `${selectWord(read.table)} COUNT(*), COUNT(h), ${unique ? 'COUNT(*)' : 'COUNT(DISTINCT k)'}, ${sum(1)}, ${sum(16)}${counts} ` +
    `FROM (${dialect.page(rows, { limit: selection.limit ?? EVERY_ROW })}) hashed`
  );
}
