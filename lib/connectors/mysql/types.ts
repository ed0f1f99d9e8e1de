import type { FieldPacket } from 'mysql2/promise';
import type { Column, ColumnType } from '../../core/table';
import { decimalRange, integerRange } from '../shared/numerals';

/** A row of `information_schema.COLUMNS`. */
export interface ColumnRow {
  name: string;
  base: string;
  native: string;
  nullable: string;
  length: number | null;
  precision: number | null;
  scale: number | null;
  fraction: number | null;
  charset: string | null;
  collation: string | null;
  extra: string;
}

export const COLUMN_FACTS = `COLUMN_NAME AS name, CAST(DATA_TYPE AS CHAR) AS base, CAST(COLUMN_TYPE AS CHAR) AS native, IS_NULLABLE AS nullable,
  CHARACTER_MAXIMUM_LENGTH AS length, NUMERIC_PRECISION AS \`precision\`, NUMERIC_SCALE AS scale, DATETIME_PRECISION AS fraction,
  CHARACTER_SET_NAME AS \`charset\`, COLLATION_NAME AS \`collation\`, EXTRA AS extra`;

/** The server sorts by a prefix of each value; keys up to this many characters fit in it. */
const LONGEST_SORTED = 4000;

export function toColumn(row: ColumnRow): Column {
  const type = {
    ...typeOf(row),
    range: rangeOf(row),
    labels: labelsOf(row),
    charset: row.charset ?? undefined,
  };
  return {
    name: row.name,
    nativeType: row.native,
    type,
    nullable: row.nullable === 'YES',
    sortable: (row.length ?? 0) <= LONGEST_SORTED,
    generated: /(?:VIRTUAL|STORED) GENERATED/.test(row.extra),
    autoUpdated: /on update/i.test(row.extra),
    ...(row.extra.includes('auto_increment') && { counter: 'declared' }),
    storage: {
      base: row.base,
      charset: row.charset ?? undefined,
      collation: row.collation ?? undefined,
      padsDigits: row.base === 'year' || row.native.includes('zerofill') ? 'yes' : undefined,
    },
  };
}

const INTEGER_BITS: Record<string, number> = { tinyint: 8, smallint: 16, mediumint: 24, int: 32, bigint: 64 };

function rangeOf({ base, native, precision, scale }: ColumnRow): ColumnType['range'] {
  const [bits, unsigned] = [INTEGER_BITS[base], native.includes('unsigned')];
  if (base === 'decimal') return decimalRange(precision ?? 0, scale ?? 0, unsigned);
  return bits ? integerRange(bits, unsigned) : undefined;
}

/** The catalog escapes some characters of a label, and loses others. */
function labelsOf({ native }: ColumnRow): string[] | undefined {
  if (!/^(?:enum|set)\('[^\\?\ufffd]*'\)$/.test(native)) return undefined;
  return Array.from(native.matchAll(/'((?:[^']|'')*)'/g), ([, label = '']) => label.replaceAll("''", "'"));
}

function typeOf({ base, native, length, precision, scale, fraction }: ColumnRow): ColumnType {
  if (native.startsWith('tinyint(1)')) return { kind: 'integer', flag: true };
  if (/^(?:(?:tiny|small|medium|big)?int|year)$/.test(base)) return { kind: 'integer' };
  if (base === 'enum') return { kind: 'text', length, enumerated: true };
  if (/^(?:(?:var)?char|(?:tiny|medium|long)?text)$/.test(base))
    return { kind: 'text', length, padded: base === 'char' };
  if (base.endsWith('blob')) return { kind: 'binary', length, large: true };
  if (/^(?:geom|(?:multi)?(?:point|linestring|polygon))/.test(base))
    return { kind: 'geometry', keepsSrid: true };
  switch (base) {
    case 'decimal':
      return { kind: 'decimal', scale };
    case 'float':
    case 'double':
      return { kind: 'float', bits: base === 'float' ? 32 : 64, scale: scale ?? undefined };
    case 'binary':
    case 'varbinary':
      return { kind: 'binary', length, fixed: base === 'binary' };
    case 'time':
      return { kind: 'time', precision: fraction, zoned: false };
    case 'datetime':
    case 'timestamp':
      return { kind: 'timestamp', precision: fraction, zoned: base === 'timestamp' };
    case 'bit':
      return { kind: 'bits', length: precision };
    case 'date':
    case 'json':
    case 'set':
    case 'uuid':
      return { kind: base };
    case 'inet4':
    case 'inet6':
      return { kind: 'network' };
    default:
      return { kind: 'opaque', name: base };
  }
}

const BINARY_CHARSET = 63;

/** The protocol's type codes, for expressions, which the catalog does not know. */
const baseByCode: Record<number, string> = {
  1: 'tinyint',
  2: 'smallint',
  3: 'int',
  4: 'float',
  5: 'double',
  7: 'timestamp',
  8: 'bigint',
  9: 'mediumint',
  10: 'date',
  11: 'time',
  12: 'datetime',
  13: 'year',
  16: 'bit',
  245: 'json',
  246: 'decimal',
  255: 'geometry',
};

export function resultColumn({
  columnType = 0,
  characterSet,
  columnLength = 0,
  decimals,
  extendedTypeName,
}: FieldPacket): Column {
  const binary = characterSet === BINARY_CHARSET;
  const known = extendedTypeName ?? baseByCode[columnType];
  const base = known ?? (binary ? 'varbinary' : 'varchar');
  const column = toColumn({
    name: '',
    base,
    native: base,
    nullable: 'YES',
    length: known ? null : columnLength / (binary ? 1 : 4),
    precision: columnLength,
    scale: base === 'decimal' ? decimals : null,
    fraction: Math.min(decimals, 6),
    charset: null,
    collation: null,
    extra: '',
  });
  return {
    ...column,
    storage: { ...column.storage, padsDigits: column.type.kind === 'integer' ? 'yes' : undefined },
  };
}
