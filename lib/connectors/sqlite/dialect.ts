import { STANDARD_LEXIS } from '../../core/sql/tokens';
import type { Column, TableName } from '../../core/table';
import { isNull, type Present, text, type Value } from '../../core/values/value';
import { Dialect, type IndexKey, tuple } from '../shared/dialect';
import { isNumber, isNumeral, unwritable } from '../shared/numerals';
import { KEY_FUNCTION, keySpelling } from './cells';

/** Kinds that are stored as text in more than one spelling. */
export function isSpelled({ type }: Column): boolean {
  return ['date', 'time', 'timestamp', 'uuid'].includes(type.kind);
}

class SqliteDialect extends Dialect {
  override lexis = { ...STANDARD_LEXIS, nameQuotes: { '"': '"', '`': '`', '[': ']' } };
  override seeksByRow = true;
  override seekCollation = 'BINARY';

  override searched(column: Column, ref: string): string {
    return isSpelled(column) ? `${KEY_FUNCTION}(${ref})` : ref;
  }

  override ordered(column: Column, ref: string): string {
    return isSpelled(column) || column.storage.rowid ? this.searched(column, ref) : `${ref} COLLATE BINARY`;
  }

  override literal(value: Value, column: Column): string {
    if (isNull(value) || value.type === 'Bytes') return super.literal(value, column);
    if (value.type === 'Boolean') return value.value === 'true' ? '1' : '0';
    if (isNumber(value)) {
      if (value.value.endsWith('Infinity')) return value.value.replace('Infinity', '9e999');
      if (!isNumeral(value.value)) throw unwritable(column, 'NaN');
      return value.type === 'Float' && /^-?\d+$/.test(value.value) ? `${value.value}.0` : value.value;
    }
    if (!value.value.includes('\0')) return this.quoteText(value.value);
    return `(${value.value.split('\0').map(this.quoteText).join(' || char(0) || ')})`;
  }

  override operand(value: Present, column: Column): string | undefined {
    if (value.value === 'NaN' && value.type !== 'Text') return undefined;
    if (!isSpelled(column) || isNumber(value)) return this.literal(value, column);
    const spelling = keySpelling(value.type === 'Bytes' ? Buffer.from(value.value, 'base64') : value.value);
    return this.literal(typeof spelling === 'string' ? text(spelling) : value, column);
  }

  override amongRows(refs: string[], rows: string[][]): string {
    return rows.length === 1
      ? super.amongRows(refs, rows)
      : `${tuple(refs)} IN (VALUES ${rows.map(tuple).join(', ')})`;
  }

  override createIndex(table: TableName, name: string, keys: IndexKey[]): string {
    return `CREATE INDEX ${name} ON ${this.quote(table.name)} (${keys.map(({ ref }) => `${ref} COLLATE BINARY`).join(', ')})`;
  }
}

export const dialect: Dialect = new SqliteDialect();
