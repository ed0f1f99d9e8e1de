import type { Column, ColumnType } from '../../core/table';
import { formatDecimal, parseDecimal } from '../../core/values/decimal';
import type { Present } from '../../core/values/value';
import { RowError } from '../row-error';

export function isNumber({ type }: Present): boolean {
  return type === 'Integer' || type === 'Decimal' || type === 'Float';
}

/** Safe to put in SQL without quotes. */
export function isNumeral(text: string): boolean {
  return /^-?\d+(?:\.\d+)?(?:e[+-]?\d+)?$/i.test(text);
}

export function integerRange(bits: number, unsigned = false): ColumnType['range'] {
  const count = 2n ** BigInt(unsigned ? bits : bits - 1);
  return { least: unsigned ? '0' : String(-count), most: String(count - 1n) };
}

export function decimalRange(precision: number, scale: number, unsigned = false): ColumnType['range'] {
  const nines = parseDecimal(`${'9'.repeat(precision)}e${-scale}`);
  return nines && { least: unsigned ? '0' : `-${formatDecimal(nines)}`, most: formatDecimal(nines) };
}

/** A 32-bit float is written widened, so that no second rounding can move it. */
export function floatText({ value }: Present, { type }: Column): string {
  const number = Number(value);
  const narrow = type.kind === 'float' && type.bits === 32 ? Math.fround(number) : number;
  // A value out of the column's range goes as it is, for the database to refuse.
  if (Number.isFinite(number) !== Number.isFinite(narrow) || value === '-0' || !Number.isFinite(number))
    return value;
  return String(narrow);
}

export function hexOf({ type, value }: Present): string {
  return Buffer.from(value, type === 'Bytes' ? 'base64' : 'utf8').toString('hex');
}

export function unwritable(column: Column, why: string): RowError {
  return new RowError('row', `The target column "${column.name}" (${column.nativeType}) cannot hold ${why}.`);
}
