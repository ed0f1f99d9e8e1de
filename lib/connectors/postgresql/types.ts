import type { ColumnType } from '../../core/table';
import { decimalRange, integerRange } from '../shared/numerals';

/** A row of `pg_type`. */
export interface TypeRow {
  oid: number;
  name: string;
  /** How a cast to it, with no length or precision, is written. */
  cast: string;
  category: string;
  /** The type that a domain restricts, else 0. */
  base: number;
  modifier: number;
  element: number;
}

export interface ResolvedType {
  type: ColumnType;
  /** The type itself or, for a domain, the type beneath it. */
  base: TypeRow;
}

const SHAPES = ['point', 'lseg', 'path', 'polygon'];

export function resolveType(oid: number, modifier: number, types: Map<number, TypeRow>): ResolvedType {
  const row = types.get(oid);
  if (!row) throw new Error(`The catalog has no type ${oid}`);
  if (row.base !== 0) return resolveType(row.base, row.modifier, types);
  // Arrays of box are the one kind whose elements are not divided by commas.
  if (row.category !== 'A' || !row.cast.endsWith('[]') || row.name === '_box')
    return { type: scalarType(row, modifier), base: row };
  const element = resolveType(row.element, modifier, types);
  // Inside an array these are printed as the database likes, not as a read asks for them.
  const printedNatively = element.base.name === 'money' || SHAPES.includes(element.base.name);
  return {
    type: {
      kind: 'array',
      element: printedNatively ? { kind: 'opaque', name: element.base.name } : element.type,
    },
    base: row,
  };
}

function scalarType({ name, category }: TypeRow, modifier: number): ColumnType {
  const declared = modifier < 0 ? null : modifier;
  if (category === 'E') return { kind: 'text', length: null, enumerated: true };
  if (SHAPES.includes(name)) return { kind: 'geometry', keepsSrid: false };
  switch (name) {
    case 'int2':
    case 'int4':
    case 'int8':
      return { kind: 'integer', range: integerRange(Number(name.at(-1)) * 8) };
    case 'oid':
      return { kind: 'integer' };
    case 'numeric': {
      if (declared === null) return { kind: 'decimal', scale: null };
      // The scale is the signed low 11 bits of the modifier, and the precision its high 16.
      const scale = (((declared - 4) & 0x7ff) ^ 1024) - 1024;
      return { kind: 'decimal', scale, range: decimalRange((declared - 4) >> 16, scale) };
    }
    case 'money':
      return { kind: 'decimal', scale: 2 };
    case 'float4':
    case 'float8':
      return { kind: 'float', bits: name === 'float4' ? 32 : 64 };
    case 'bool':
      return { kind: 'boolean' };
    case 'varchar':
    case 'bpchar':
      return { kind: 'text', length: declared === null ? null : declared - 4, padded: name === 'bpchar' };
    case 'text':
    case 'citext':
    case 'name':
    case 'char':
      return { kind: 'text', length: null };
    case 'bytea':
      return { kind: 'binary', length: null };
    case 'time':
    case 'timetz':
      return { kind: 'time', precision: declared ?? 6, zoned: name === 'timetz' };
    case 'timestamp':
    case 'timestamptz':
      return { kind: 'timestamp', precision: declared ?? 6, zoned: name === 'timestamptz' };
    case 'date':
    case 'interval':
    case 'uuid':
      return { kind: name };
    case 'json':
    case 'jsonb':
      return { kind: 'json' };
    case 'bit':
    case 'varbit':
      return { kind: 'bits', length: name === 'bit' ? declared : null };
    case 'inet':
    case 'cidr':
    case 'macaddr':
    case 'macaddr8':
      return { kind: 'network' };
    default:
      return { kind: 'opaque', name };
  }
}
