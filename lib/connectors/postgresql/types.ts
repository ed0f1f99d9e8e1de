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

/** The types on which no modifier bears. */
const FIXED: [names: string[], type: ColumnType][] = [
  [SHAPES, { kind: 'geometry', keepsSrid: false }],
  [['int2'], { kind: 'integer', range: integerRange(16) }],
  [['int4'], { kind: 'integer', range: integerRange(32) }],
  [['int8'], { kind: 'integer', range: integerRange(64) }],
  [['oid'], { kind: 'integer' }],
  [['money'], { kind: 'decimal', scale: 2 }],
  [['float4'], { kind: 'float', bits: 32 }],
  [['float8'], { kind: 'float', bits: 64 }],
  [['bool'], { kind: 'boolean' }],
  [['text', 'citext', 'name', 'char'], { kind: 'text', length: null }],
  [['bytea'], { kind: 'binary', length: null }],
  [['date'], { kind: 'date' }],
  [['interval'], { kind: 'interval' }],
  [['uuid'], { kind: 'uuid' }],
  [['json', 'jsonb'], { kind: 'json' }],
  [['varbit'], { kind: 'bits', length: null }],
  [['inet', 'cidr', 'macaddr', 'macaddr8'], { kind: 'network' }],
];

function scalarType({ name, category }: TypeRow, modifier: number): ColumnType {
  const declared = modifier < 0 ? null : modifier;
  if (category === 'E') return { kind: 'text', length: null, enumerated: true };
  switch (name) {
    case 'numeric': {
      if (declared === null) return { kind: 'decimal', scale: null };
      // The scale is the signed low 11 bits of the modifier, and the precision its high 16.
      const scale = (((declared - 4) & 0x7ff) ^ 1024) - 1024;
      return { kind: 'decimal', scale, range: decimalRange((declared - 4) >> 16, scale) };
    }
    case 'varchar':
    case 'bpchar':
      return { kind: 'text', length: declared === null ? null : declared - 4, padded: name === 'bpchar' };
    case 'time':
    case 'timetz':
      return { kind: 'time', precision: declared ?? 6, zoned: name === 'timetz' };
    case 'timestamp':
    case 'timestamptz':
      return { kind: 'timestamp', precision: declared ?? 6, zoned: name === 'timestamptz' };
    case 'bit':
      return { kind: 'bits', length: declared };
    default:
      return { ...(FIXED.find(([names]) => names.includes(name))?.[1] ?? { kind: 'opaque', name }) };
  }
}
