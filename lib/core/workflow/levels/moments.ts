/**
 * Sums and variances that agree across databases. Each database gives a sum and a population
 * variance; the average and the standard deviation follow from those, so no database's rounding
 * of AVG or meaning of STDDEV has a say.
 */
import { type Both, sides } from '../../side';
import type { Column } from '../../table';
import { type Decimal, formatDecimal, parseDecimal, ZERO } from '../../values/decimal';
import { readNumber } from '../../values/number';
import { isNull, NULL, type Value } from '../../values/value';
import type { Reading } from './judge-metric';

/** Squares of numbers up to this many digits fit in a float, however many are added. */
const SAFE_DIGITS = 100;

/** What is known of a column's values before they are summed. */
export interface Spread {
  /** Values are divided by ten to this power on both sides. */
  shrink: number;
  low: Both<Decimal>;
  /** The greatest size of a value, after that division. */
  size: number;
}

function moved(number: Decimal, power: number): Decimal {
  return number.digits === '' ? number : { ...number, exponent: number.exponent + power };
}

function numberOf(value: Value | undefined): Decimal | undefined {
  const number = !value || isNull(value) ? ZERO : readNumber(value);
  return typeof number === 'object' ? number : undefined;
}

/** Undefined when a column holds NaN, an infinity or something that is no number: it has no sum then. */
export function spreadOf(extremes: Both<{ min?: Value; max?: Value }>, guarded: boolean): Spread | undefined {
  const [source, target, ...highs] = [
    extremes.source.min,
    extremes.target.min,
    extremes.source.max,
    extremes.target.max,
  ].map(numberOf);
  if (!source || !target || !highs.every((high) => high !== undefined)) return undefined;
  const all = [source, target, ...highs];
  const shrink = guarded ? Math.max(0, ...all.map(({ exponent }) => exponent - SAFE_DIGITS)) : 0;
  return {
    shrink,
    low: { source: moved(source, -shrink), target: moved(target, -shrink) },
    size: Math.max(...all.map((number) => Math.abs(Number(formatDecimal(moved(number, -shrink)))))),
  };
}

/** How much of a value's size its type may have rounded away. */
function roundingOf(ends: Both<Column>, { shrink }: Spread): number {
  const narrow = sides.filter((side) => ends[side].type.kind === 'float' && ends[side].type.bits === 32);
  if (narrow.length === 1) return 1e-7;
  const inexact = sides.some((side) => ends[side].type.kind === 'float' || ends[side].type.holdsAnyCell);
  return inexact || shrink > 0 ? 1e-14 : 0;
}

export function readMoments(
  ends: Both<Column>,
  spread: Spread,
  count: number,
  measured: { sum?: Value; variance?: Value },
): [string, Reading][] {
  const { shrink, size } = spread;
  const restored = (number: number | string, power: number): Decimal | undefined => {
    const decimal = parseDecimal(String(number));
    return decimal && moved(decimal, power);
  };
  const reading = (number: number | string, noise: number, power = shrink): Reading => {
    const decimal = restored(number, power);
    const value = decimal ? formatDecimal(decimal) : String(number);
    return { value: count === 0 ? NULL : { type: 'Decimal', value }, noise: restored(noise, power) };
  };
  const textOf = (value: Value): string => (isNull(value) ? '0' : value.value);

  const rounding = roundingOf(ends, spread) * size;
  // Floats that are added in another order give another sum.
  const perValue = rounding === 0 ? 0 : rounding + 1e-13 * size;
  const readings: [string, Reading][] = [];
  if (measured.sum) {
    const sum = textOf(measured.sum);
    readings.push(['sum', reading(sum, perValue * count)], ['avg', reading(Number(sum) / count, perValue)]);
  }
  if (measured.variance) {
    const variance = Number(textOf(measured.variance));
    const deviation = Math.sqrt(variance);
    const noise = rounding + 1e-9 * deviation;
    readings.push(
      ['stddev', reading(deviation, noise)],
      ['variance', reading(variance, noise * (2 * deviation + noise), 2 * shrink)],
    );
  }
  return readings;
}
