import type { Both } from '../side';
import { compareDecimals, type Decimal, roundDecimal, truncateDecimal } from '../values/decimal';
import type { Clue } from './pattern';

/** A target that ends in zeros may have been rounded at any of them; no more than this many are tried. */
const MOST_SCALES = 6;

function placesOf({ digits, exponent }: Decimal): number {
  return digits.length - exponent;
}

/** Whether the edit is small beside the number, as a rounding is. */
export function isNear({ source, target }: Both<Decimal>): boolean {
  return source.exponent === target.exponent && source.digits[0] === target.digits[0];
}

export function roundingClues({ source, target }: Both<Decimal>, float: boolean, sample: string): Clue[] {
  const zero = target.digits === '';
  const [least, had] = [zero ? 0 : placesOf(target), placesOf(source)];
  if (least >= had || (!zero && Math.abs(source.exponent - target.exponent) > 1)) return [];
  const scales = Array.from({ length: Math.min(had - least, MOST_SCALES) }, (_, extra) => least + extra);
  // Of scales that explain the same rows the first is reported, and tens or hundreds are the less usual.
  return [
    ...scales.filter((scale) => scale >= 0),
    ...scales.filter((scale) => scale < 0).toReversed(),
  ].flatMap((scale) => {
    const isCut = compareDecimals(truncateDecimal(source, scale), target) === 0;
    // A half may go either way: to the even neighbour, or by a float's hidden digits.
    const half = had === scale + 1 && source.digits.endsWith('5');
    const isRounded = (half && isCut) || compareDecimals(roundDecimal(source, scale), target) === 0;
    // People who edit a number like to pick zero or a round one.
    const roundNumber = scale < 0 && target.digits.length < 2;
    const chance = zero ? 0.5 : roundNumber ? 0.3 : Math.max(1e-3, 10 ** (scale - had)) * 1.2;
    return [...(isRounded ? [false] : []), ...(isCut ? [true] : [])].map((cut): Clue => ({
      pattern: { cause: 'ROUNDED', to: scale, cut, float },
      chance: scale > 0 ? chance / 1.2 : chance,
      among: { pool: 'near', chance },
      enough: zero || scale < 0 ? undefined : chance < (scale > 0 ? 0.1 : 0.01) ? 1 : 3,
      sample,
    }));
  });
}
