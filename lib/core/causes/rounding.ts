import {
  compareDecimals,
  type Decimal,
  parseDecimal,
  raiseDecimal,
  roundDecimal,
  truncateDecimal,
} from '../values/decimal';
import { mayBeWithin, usedPlaces } from './numerals';
import type { CellPattern, Clue, Rounding } from './pattern';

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
  const last = Math.min(had, least + MOST_SCALES) - 1;
  for (let tried = 0; tried <= last - least; tried++) {
    // Of patterns that explain the same rows the first is reported, and tens or hundreds are the less usual.
    const scale = least < 0 ? last - tried : least + tried;
    const fits = (round: typeof roundDecimal): boolean => compareDecimals(round(source, scale), target) === 0;
    const isCut = fits(truncateDecimal);
    const isRaised = !isCut && fits(raiseDecimal);
    if (!isCut && !isRaised) continue;
    // A half may go either way: to the even neighbour, or by a float's hidden digits.
    const half = had === scale + 1 && source.digits.endsWith('5');
    const note = (way: Rounding): number =>
      clues.push(clueOf({ cause: 'ROUNDED', to: scale, way, float }, had, target, sourceText));
    if (half || fits(roundDecimal)) note('nearest');
    note(isCut === source.negative ? 'up' : 'down');
    if (isCut) note('cut');
  }
  return clues;
}

/** The more digits a rounding drops, the less likely it is to be an accident. `had` is the source's last place. */
function clueOf(pattern: CellPattern & { to: number }, had: number, target: Decimal, sample: string): Clue {
  const { to: scale } = pattern;
  const zero = target.digits === '';
  // People who edit a number like to pick zero or a round one.
  const roundNumber = scale < 0 && target.digits.length < 2;
  const chance = zero ? 0.5 : roundNumber ? 0.3 : Math.max(1e-3, 10 ** (scale - had)) * 1.2;
  const enough = chance < (scale > 0 ? 0.1 : 0.01) ? 1 : chance < 0.1 ? 2 : 3;
  const among = { pool: 'near', chance } as const;
  return { pattern, chance, among, cost: 20, enough: zero || scale < 0 ? undefined : enough, sample };
}
