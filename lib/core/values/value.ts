import { z } from 'zod';
import type { ColumnType } from '../table';

const valueTypeByKind = {
  integer: 'Integer',
  decimal: 'Decimal',
  float: 'Float',
  boolean: 'Boolean',
  text: 'Text',
  binary: 'Bytes',
  date: 'Date',
  time: 'Time',
  timestamp: 'Timestamp',
  interval: 'Interval',
  json: 'Json',
  uuid: 'Uuid',
  bits: 'Bits',
  set: 'Set',
  array: 'Array',
  network: 'Network',
  geometry: 'Geometry',
  opaque: 'Opaque',
  dynamic: 'Text',
} as const satisfies Record<ColumnType['kind'], string>;

export const valueTypes = [
  ...new Set(Object.values(valueTypeByKind)),
  'TimestampTz',
  // A large object known by its SHA-256 and size.
  'Digest',
  // Hidden from the reader by a data access policy.
  'Masked',
] as const;

export type ValueType = (typeof valueTypes)[number];

const presentSchema = z.object({
  type: z.enum(valueTypes),
  value: z.string().describe('Exact text; Base64 for bytes'),
  clipped: z
    .object({ offset: z.number(), length: z.number() })
    .optional()
    .describe('Set when `value` is only a part, starting at `offset`, of a text of `length` characters'),
});

export const valueSchema = z
  .union([z.object({ type: z.literal('NullValue') }), presentSchema])
  .meta({ id: 'Value' });

/** A cell as exact text. It never passes through `number` or `Date`. */
export type Value = z.infer<typeof valueSchema>;
export type Present = z.infer<typeof presentSchema>;
export type Row = readonly Value[];

export const NULL: Value = { type: 'NullValue' };

export function text(value: string): Present {
  return { type: 'Text', value };
}

export function isNull(value: Value): value is { type: 'NullValue' } {
  return value.type === 'NullValue';
}

export function sameValue(a: Value, b: Value): boolean {
  return isNull(a) || isNull(b) ? a.type === b.type : a.type === b.type && a.value === b.value;
}

export function sameRow(a: Row, b: Row): boolean {
  if (a.length !== b.length) return false;
  for (let index = 0; index < a.length; index++)
    if (!sameValue(a[index] ?? NULL, b[index] ?? NULL)) return false;
  return true;
}

/** Roughly the memory that a row's values take when they are read whole. */
export function weightOf(row: Row): number {
  const sizeOf = ({ type, value }: Present): number =>
    type === 'Digest' ? Number(value.split(':').at(-1)) : value.length;
  return row.reduce((sum, value) => sum + 16 + (isNull(value) ? 0 : sizeOf(value)), 0);
}

export function valueTypeOf(type: ColumnType): ValueType {
  return type.kind === 'timestamp' && type.zoned ? 'TimestampTz' : valueTypeByKind[type.kind];
}

export function fits(value: Present, type: ColumnType): boolean {
  return type.kind !== 'dynamic' && (value.type === valueTypeOf(type) || value.type === 'Digest');
}

/** The widest column type of a cell that does not fit its own column. */
export function typeOfValue({ type }: Present): ColumnType {
  if (type === 'Integer' || type === 'Decimal') return { kind: 'decimal', scale: null };
  if (type === 'Float') return { kind: 'float', bits: 64 };
  if (type === 'Boolean') return { kind: 'boolean' };
  if (type === 'Bytes' || type === 'Digest') return { kind: 'binary', length: null };
  if (type === 'Date') return { kind: 'date' };
  if (type === 'Timestamp' || type === 'TimestampTz')
    return { kind: 'timestamp', precision: null, zoned: type === 'TimestampTz' };
  return { kind: 'text', length: null };
}
