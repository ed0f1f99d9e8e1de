/** Quick looks at a number's text. They only rule patterns out; what they let through is then checked exactly. */
import { isNonFinite } from '../values/number';
import type { Present } from '../values/value';

const NUMERAL = /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/;
const LONGEST = 200;

export function isNumeral({ type, value }: Present): boolean {
  if (value.length > LONGEST) return false;
  if (type === 'Text') return NUMERAL.test(value);
  return type === 'Integer' || ((type === 'Decimal' || type === 'Float') && !isNonFinite(value));
}

function wholeLength(text: string): number {
  const point = text.indexOf('.');
  return point < 0 ? text.length : point;
}

function digitsEnd(text: string): number {
  const mark = text.indexOf('e');
  return mark < 0 ? text.length : mark;
}

/** The decimal places that are printed, zeros at the end included. */
export function printedPlaces(text: string): number {
  const point = text.indexOf('.');
  const end = digitsEnd(text);
  return (point < 0 ? 0 : end - point - 1) - (end < text.length ? Number(text.slice(end + 1)) : 0);
}

/** The place of the last digit that is not zero: 2 for 1.25, -2 for 300, and 0 for zero. */
export function usedPlaces(text: string): number {
  let places = printedPlaces(text);
  for (let index = digitsEnd(text) - 1; index >= 0 && text[index] !== '-'; index--) {
    if (text[index] === '0') places--;
    else if (text[index] !== '.') return places;
  }
  return 0;
}

/** Whether the edit is small beside the number, as a rounding is. */
export function isNear(source: string, target: string): boolean {
  return source[0] === target[0] && wholeLength(source) === wholeLength(target);
}

/** Whether one number seems to be a whole multiple of the other. */
export function isMultiple(source: string, target: string): boolean {
  const ratio = Math.abs(Number(target) / Number(source));
  const times = Math.max(ratio, 1 / ratio);
  return Math.abs(times - Math.round(times)) < 1e-9;
}

/** Whether two floats could stand for numbers that are no more than `gap` apart. */
export function mayBeWithin(a: number, b: number, gap: number): boolean {
  return Math.abs(a - b) <= gap * 1.001 + Math.abs(b) * 1e-14;
}
