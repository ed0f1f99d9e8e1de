/** Int32, Long, Double and Decimal128 are four ways to store one number. */
import { Decimal128, Double, Int32, Long } from 'mongodb';
import { formatDecimal, parseDecimal } from '../../core/values/decimal';
import { isNonFinite } from '../../core/values/number';
import type { Element } from './elements';

/** A double stands for its shortest spelling, unless it is a whole number that a Long could hold. */
function doubleText(number: number): string {
  return Number.isInteger(number) && Math.abs(number) <= 2 ** 63 ? BigInt(number).toString() : String(number);
}

export function plainNumber(text: string): string {
  const number = parseDecimal(text);
  return number ? formatDecimal(number) : text;
}

const DECIMAL_BIAS = 6176;

/** Most have a small coefficient and a few decimal places, and need none of the driver's long division. */
function decimalText(bytes: Buffer, start: number): string {
  const top = bytes.readUInt32LE(start + 12);
  const places = DECIMAL_BIAS - ((top >>> 17) & 0x3fff);
  const small =
    (top & 0x1ffff) === 0 && bytes.readUInt32LE(start + 8) === 0 && bytes.readUInt16LE(start + 6) === 0;
  if (!small || places < 0 || places > 34)
    return new Decimal128(bytes.subarray(start, start + 16)).toString();
  const digits = String(bytes.readUIntLE(start, 6)).padStart(places + 1, '0');
  return (
    (top >>> 31 === 1 ? '-' : '') +
    (places === 0 ? digits : `${digits.slice(0, -places)}.${digits.slice(-places)}`)
  );
}

/** A Decimal128 keeps its trailing zeros. */
export function numberText({ type, bytes, start }: Element): string {
  if (type === 'int') return String(bytes.readInt32LE(start));
  if (type === 'long') return String(bytes.readBigInt64LE(start));
  const text = type === 'double' ? doubleText(bytes.readDoubleLE(start)) : decimalText(bytes, start);
  return /e|^-0[.0]*$/i.test(text) ? plainNumber(text) : text;
}

/** The number as this type, if the type holds it exactly. */
export function numberAs(type: string, text: string): Int32 | Long | Double | Decimal128 | undefined {
  const plain = plainNumber(text);
  if (type === 'int' || type === 'long') {
    if (
      !/^-?\d{1,19}$/.test(plain) ||
      BigInt.asIntN(type === 'int' ? 32 : 64, BigInt(plain)) !== BigInt(plain)
    )
      return undefined;
    return type === 'int' ? new Int32(Number(plain)) : Long.fromString(plain);
  }
  if (type === 'double')
    return isNonFinite(text) || plainNumber(doubleText(Number(text))) === plain
      ? new Double(Number(text))
      : undefined;
  for (const spelling of type === 'decimal' ? [text, scientific(text)] : []) {
    try {
      return Decimal128.fromString(spelling);
    } catch {
      // It has over 34 digits, which may yet be mostly zeros.
    }
  }
  return undefined;
}

function scientific(text: string): string {
  const number = parseDecimal(text);
  return number
    ? `${number.negative ? '-' : ''}${number.digits || '0'}E${number.exponent - number.digits.length}`
    : text;
}

/** As the first of the types that holds it exactly. */
export function firstNumber(types: readonly string[], text: string): unknown {
  for (const type of types) {
    const number = numberAs(type, text);
    if (number) return number;
  }
  return undefined;
}
