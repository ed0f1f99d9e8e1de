import type { Field } from '../../core/values/batch';
import type { Hashing } from '../shared/digest';
import type { MysqlDialect } from './dialect';
import { exactText } from './flavour';

function hashText(dialect: MysqlDialect, field: Field, ref: string, digits: number | null): string {
  const { type } = field.column;
  const cell = dialect.select(field, ref);
  const trimmed = (text: string, places: number | null): string =>
    places ? `TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM ${text}))` : text;
  const asText = (sql: string): string => exactText(dialect.flavour, sql);
  switch (type.kind) {
    case 'binary':
      return asText(`LOWER(HEX(${cell}))`);
    case 'decimal':
      return trimmed(asText(digits === null ? cell : `ROUND(${cell}, ${digits})`), digits ?? type.scale);
    case 'time':
    case 'timestamp':
      return trimmed(
        asText(
          digits === null
            ? cell
            : `CAST(${cell} AS ${type.kind === 'time' ? 'TIME' : 'DATETIME'}(${digits}))`,
        ),
        digits ?? type.precision,
      );
    default:
      return asText(cell);
  }
}

export function createHashing(dialect: MysqlDialect): Hashing {
  return {
    text: (field, ref, digits) => hashText(dialect, field, ref, digits),
    byteLength: (text) => `LENGTH(${text})`,
    concat: (parts) => dialect.concat(parts),
    sha256: (text) => `SHA2(${text}, 256)`,
    hexToInteger: (hex) => `CAST(CONV(${hex}, 16, 10) AS UNSIGNED)`,
  };
}
