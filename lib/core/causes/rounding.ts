import { compareDecimals, parseDecimal, roundDecimal, truncateDecimal } from '../values/decimal';
import { mayBeWithin, usedPlaces } from './numerals';
import type { Clue } from './pattern';

/** A target that ends in zeros may have been rounded at any of them; no more than this many are tried. */
const MOST_SCALES = 6;

export function roundingClues(sourceText: string, targetText: string, float: boolean): Clue[] {
  // Most edits end here: a rounding that uses the last place is shorter than what it rounds.
  if (!targetText.endsWith('0') && targetText.length >= sourceText.length && !sourceText.includes('e'))
    return [];
  const least = usedPlaces(targetText);
  const had = usedPlaces(sourceText);
  if (least >= had || !mayBeWithin(Number(sourceText), Number(targetText), 10 ** -least)) return [];
  const source = parseDecimal(sourceText);
  const target = parseDecimal(targetText);
  if (!source || !target) return [];

  const clues: Clue[] = [];
  const zero = target.digits === '';
  function tryScale(scale: number, isCut: boolean, isRounded: boolean, roundNumber: boolean): void {
    // People who edit a number like to pick zero or a round one.
    const chance = zero ? 0.5 : roundNumber ? 0.3 : Math.max(1e-3, 10 ** (scale - had)) * 1.2;
    const enough =
      zero || scale < 0 ? undefined : chance < (scale > 0 ? 0.1 : 0.01) ? 1 : chance < 0.1 ? 2 : 3;
    const among = { pool: 'near', chance } as const;
    for (const cut of isCut && isRounded ? [false, true] : isCut || isRounded ? [isCut] : []) {
      const clue = {
        pattern: { cause: 'ROUNDED', to: scale, cut, float },
        chance,
        among,
        cost: 20,
        enough,
        sample: sourceText,
      } as const;
      // Of patterns that explain the same rows the first is reported, and tens or hundreds are the less usual.
      if (least < 0 && scale <= 0) clues.splice(Number(cut && isRounded), 0, clue);
      else clues.push(clue);
    }
  }
  for (let scale = least; scale < Math.min(had, least + MOST_SCALES); scale++) {
    const isCut = compareDecimals(truncateDecimal(source, scale), target) === 0;
    // A half may go either way: to the even neighbour, or by a float's hidden digits.
    const half = had === scale + 1 && source.digits.endsWith('5');
    const isRounded = isCut
      ? half || (source.digits[source.exponent + scale] ?? '0') < '5'
      : compareDecimals(roundDecimal(source, scale), target) === 0;
    tryScale(scale, isCut, isRounded, scale < 0 && target.digits.length < 2);
  }
  return clues;
}
