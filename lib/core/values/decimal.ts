/**
 * An exact number, `0.digits × 10^exponent`. `digits` has no zero at either
 * end, so equal numbers have equal fields; zero has no digits and no sign.
 */
export interface Decimal {
  negative: boolean;
  digits: string;
  exponent: number;
}

export const ZERO: Decimal = { negative: false, digits: '', exponent: 0 };
const NUMBER = /^([+-]?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d{1,15}))?$/;
const COUNT = /^\d+$/;

export function parseDecimal(text: string): Decimal | undefined {
  if (COUNT.test(text)) return normalize(false, text, text.length);
  const match = NUMBER.exec(text);
  if (!match) return undefined;
  const [, sign, whole = '', fraction = '', power = '0'] = match;
  if (whole === '' && fraction === '') return undefined;
  return normalize(sign === '-', whole + fraction, whole.length + Number(power));
}

function normalize(negative: boolean, digits: string, exponent: number): Decimal {
  let start = 0;
  let end = digits.length;
  while (start < end && digits[start] === '0') start++;
  while (end > start && digits[end - 1] === '0') end--;
  return start === end ? ZERO : { negative, digits: digits.slice(start, end), exponent: exponent - start };
}

export function compareDecimals(a: Decimal, b: Decimal): number {
  const signOf = (number: Decimal): number => (number.digits === '' ? 0 : number.negative ? -1 : 1);
  if (signOf(a) !== signOf(b)) return signOf(a) - signOf(b);
  if (a.exponent === b.exponent && a.digits === b.digits) return 0;
  const larger = a.exponent === b.exponent ? a.digits > b.digits : a.exponent > b.exponent;
  return larger === a.negative ? -1 : 1;
}

export function truncateDecimal(number: Decimal, scale: number): Decimal {
  return normalize(
    number.negative,
    number.digits.slice(0, Math.max(0, number.exponent + scale)),
    number.exponent,
  );
}

/** The next number of this scale away from zero. `number` must have digits beyond the scale. */
export function raiseDecimal(number: Decimal, scale: number): Decimal {
  const raised = (BigInt(`0${number.digits.slice(0, Math.max(0, number.exponent + scale))}`) + 1n).toString();
  return normalize(number.negative, raised, raised.length - scale);
}

/** Rounds halves away from zero, as the databases do. */
export function roundDecimal(number: Decimal, scale: number): Decimal {
  const next = number.digits[number.exponent + scale] ?? '0';
  return next < '5' ? truncateDecimal(number, scale) : raiseDecimal(number, scale);
}

/** Plain notation, unless that would take over a thousand zeros. */
export function formatDecimal({ negative, digits, exponent }: Decimal): string {
  if (digits === '') return '0';
  const sign = negative ? '-' : '';
  if (Math.abs(exponent) > digits.length + 1000) return `${sign}0.${digits}e${exponent}`;
  if (exponent <= 0) return `${sign}0.${'0'.repeat(-exponent)}${digits}`;
  if (exponent >= digits.length) return sign + digits.padEnd(exponent, '0');
  return `${sign}${digits.slice(0, exponent)}.${digits.slice(exponent)}`;
}

/** Text whose order is the numbers' order. */
export function decimalSortKey({ negative, digits, exponent }: Decimal): string {
  if (digits === '') return '2';
  const magnitude = String(5_000_000 + Math.max(-3_000_000, Math.min(3_000_000, exponent))) + digits;
  if (!negative) return `3${magnitude}`;
  return `1${magnitude.replace(/\d/g, (digit) => String(9 - Number(digit)))}:`;
}
