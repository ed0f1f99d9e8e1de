/**
 * SQL should sort and add numbers as numbers, but SQLite has only 64-bit ones. So columns have no affinity,
 * and a cell is kept as a number only if it is shown again with the same digits. Any other stays text.
 */
import type { Column } from '../../core/table';
import { PLAIN_DECIMAL, PLAIN_INTEGER } from '../files/cells/numbers';
import { namedTypes } from '../files/column-types';
import type { Cell } from '../sqlite/cells';
import { dialect } from '../sqlite/dialect';
import { SqliteRules } from '../sqlite/rules';
import type { UploadColumn } from './stored';

/** A double holds this many digits exactly. */
const EXACT_DIGITS = 15;
const FLOAT = /^-?\d+(?:\.\d+)?(?:e[-+]?\d+)?$/i;

export function isNumberColumn({ type }: UploadColumn): boolean {
  return type === 'integer' || type === 'decimal' || type === 'float';
}

export function affinityOf(column: UploadColumn): string {
  return isNumberColumn(column) || column.type === 'boolean' ? '' : 'TEXT';
}

export function toColumn({ name, type, scale, basis, likely }: UploadColumn): Column {
  return {
    name,
    nativeType: type,
    type: { ...namedTypes[type], holdsAnyCell: true },
    nullable: true,
    sortable: false,
    storage: { fileBasis: basis, likely, scale: scale ? String(scale) : undefined },
  };
}

/** A float in the fewest digits that stand for it. */
export function digitsSql(ref: string): string {
  const tried = [
    `rtrim(printf('%.${EXACT_DIGITS}f', ${ref}), '0')`,
    `printf('%.${EXACT_DIGITS}g', ${ref})`,
    `printf('%!.16g', ${ref})`,
  ];
  const cases = tried.map(
    (text, index) =>
      `WHEN ${index === 0 ? `abs(${ref}) < 1e-4 AND ${ref} <> 0 AND ` : ''}CAST(${text} AS REAL) = ${ref} THEN ${text}`,
  );
  return `CASE ${cases.join(' ')} ELSE printf('%!.17g', ${ref}) END`;
}

class UploadRules extends SqliteRules {
  override shown(column: Column, ref: string): string {
    const { type, storage } = column;
    if (type.kind === 'boolean') return `CASE ${ref} WHEN 1 THEN 'true' WHEN 0 THEN 'false' ELSE ${ref} END`;
    if (type.kind !== 'decimal' && type.kind !== 'float') return super.shown(column, ref);
    const scale = Number(storage.scale ?? 0);
    const padded = `WHEN abs(${ref} + 0.0) < 1e${EXACT_DIGITS - scale} AND ${ref} = round(${ref}, ${scale}) THEN printf('%.${scale}f', ${ref})`;
    return `CASE WHEN typeof(${ref}) = 'text' THEN ${ref} ${scale > 0 ? padded : ''} WHEN typeof(${ref}) = 'real' THEN ${digitsSql(ref)} ELSE CAST(${ref} AS TEXT) END`;
  }
}

export const rules = new UploadRules(dialect);

function wholeCell(digits: string): bigint | undefined {
  const whole = PLAIN_INTEGER.test(digits) && digits.length <= 20 ? BigInt(digits) : undefined;
  return whole !== undefined && BigInt.asIntN(64, whole) === whole ? whole : undefined;
}

/** `digitsOf` asks SQLite how it would show a float. */
export function toCell(
  value: string | null,
  { type }: UploadColumn,
  digitsOf: (float: number) => string,
): Cell {
  if (value === null) return null;
  switch (type) {
    case 'integer':
      return wholeCell(value) ?? value;
    case 'decimal': {
      if (!PLAIN_DECIMAL.test(value)) return wholeCell(value) ?? value;
      const digits = value.replace(/(?<!0)0+$/, '').replace(/\.$/, '');
      if (!digits.includes('.')) return wholeCell(digits) ?? value;
      return digits.length <= EXACT_DIGITS || digitsOf(Number(digits)) === digits ? Number(digits) : value;
    }
    case 'float':
      return FLOAT.test(value) && Number.isFinite(Number(value)) ? Number(value) : value;
    case 'boolean':
      return value === 'true' ? 1n : value === 'false' ? 0n : value;
    case 'timestamptz':
      // Rules know a time in UTC by its Z.
      return value.replace(/(?<=:\d\d(?:\.\d+)?)\+00$/, 'Z');
    default:
      return value;
  }
}
