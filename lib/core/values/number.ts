import { type Decimal, formatDecimal, parseDecimal } from './decimal';
import type { Present } from './value';

export type NonFinite = 'NaN' | 'Infinity' | '-Infinity';

/** Text such as `007` or `+7` says more than its number does, so only plain spellings count. */
const PLAIN_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;

export function isNonFinite(text: string): text is NonFinite {
  return text === 'NaN' || text === 'Infinity' || text === '-Infinity';
}

export function readNumber({ type, value }: Present): Decimal | NonFinite | undefined {
  if (type === 'Boolean') return parseDecimal(value === 'true' ? '1' : '0');
  if (type === 'Bits') return parseDecimal(BigInt(`0b0${value}`).toString());
  if (isNonFinite(value)) return value;
  if (type === 'Integer' || type === 'Decimal' || type === 'Float') return parseDecimal(value);
  return type === 'Text' && PLAIN_NUMBER.test(value) ? parseDecimal(value) : undefined;
}

/** The one spelling of a number. */
export function spellNumber(value: Present): string | undefined {
  const number = readNumber(value);
  return typeof number === 'object' ? formatDecimal(number) : number;
}

export function readBoolean(value: Present): boolean | undefined {
  if (value.type === 'Text' && /^(?:true|t|yes|y|on)$/i.test(value.value)) return true;
  if (value.type === 'Text' && /^(?:false|f|no|n|off)$/i.test(value.value)) return false;
  const number = readNumber(value);
  if (typeof number !== 'object') return undefined;
  if (number.digits === '') return false;
  return number.digits === '1' && number.exponent === 1 && !number.negative ? true : undefined;
}

/** The shortest text that reads back as the same float of this width. */
export function formatFloat(number: number, bits: 32 | 64): string {
  if (Object.is(number, -0)) return '-0';
  if (bits === 64 || !Number.isFinite(number)) return String(number);
  const narrow = Math.fround(number);
  for (let digits = 6; digits < 9; digits++) {
    const candidate = Number(narrow.toPrecision(digits));
    if (Math.fround(candidate) === narrow) return String(candidate);
  }
  return String(Number(narrow.toPrecision(9)));
}
