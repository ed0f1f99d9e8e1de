import type { Column } from '../../core/table';
import { isNull, type Present, text, type Value } from '../../core/values/value';
import type { Dialect } from '../shared/dialect';
import { hexOf, isNumeral, unwritable } from '../shared/numerals';
import { KEY_FUNCTION, keySpelling } from './cells';
import { measuring } from './measuring';

/** Kinds that are stored as text in more than one spelling. */
export function isSpelled({ type }: Column): boolean {
  return ['date', 'time', 'timestamp', 'uuid'].includes(type.kind);
}

function literal(value: Value, column: Column): string {
  if (isNull(value)) return 'NULL';
  switch (value.type) {
    case 'Bytes':
      return `X'${hexOf(value)}'`;
    case 'Boolean':
      return value.value === 'true' ? '1' : '0';
    case 'Integer':
    case 'Decimal':
    case 'Float':
      if (value.value.endsWith('Infinity')) return value.value.replace('Infinity', '9e999');
      if (!isNumeral(value.value)) throw unwritable(column, 'NaN');
      return value.type === 'Float' && /^-?\d+$/.test(value.value) ? `${value.value}.0` : value.value;
    default:
      if (!value.value.includes('\0')) return `'${value.value.replaceAll("'", "''")}'`;
      return `(${value.value
        .split('\0')
        .map((part) => literal(text(part), column))
        .join(' || char(0) || ')})`;
  }
}

function operand(value: Present, column: Column): string | undefined {
  if (value.value === 'NaN' && value.type !== 'Text') return undefined;
  if (!isSpelled(column) || ['Integer', 'Decimal', 'Float'].includes(value.type))
    return literal(value, column);
  const spelling = keySpelling(value.type === 'Bytes' ? Buffer.from(value.value, 'base64') : value.value);
  return literal(typeof spelling === 'string' ? text(spelling) : value, column);
}

function searched(column: Column, ref: string): string {
  return isSpelled(column) ? `${KEY_FUNCTION}(${ref})` : ref;
}

export const dialect: Dialect = {
  quote: (name) => `"${name.replaceAll('"', '""')}"`,
  select: (_, ref) => ref,
  ordered: (column, ref) =>
    isSpelled(column) || column.storage.rowid ? searched(column, ref) : `${ref} COLLATE BINARY`,
  searched,
  operand,
  literal,
  seeksByRow: true,
  seekCollation: 'BINARY',
  rowListPrefix: 'VALUES ',
  // The transaction already holds the file's write lock.
  lockClause: '',
  begin: 'BEGIN IMMEDIATE',
  locking: {
    begin: ['BEGIN IMMEDIATE'],
    // The lock that a commit needs, which even a reader can keep from it.
    beginRehearsal: () => ['BEGIN EXCLUSIVE'],
  },
  // A table's own ON CONFLICT REPLACE would delete the row that is in the way.
  insertInto: (table, columns) => `INSERT OR ABORT INTO ${table} (${columns})`,
  update: 'UPDATE OR ABORT',
  measuring,
  createIndex: (table, name, keys) =>
    `CREATE INDEX ${name} ON ${table.replace(/^"main"\./, '')} (${keys.map(({ ref }) => `${ref} COLLATE BINARY`).join(', ')})`,
};
