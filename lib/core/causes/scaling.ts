/** Floats suggest a factor and rule rows out. Only whole-number arithmetic on the exact digits lets a row in. */
import { entryOf } from '../group-by';
import { type Decimal, formatDecimal, parseDecimal } from '../values/decimal';
import { mayBeWithin, printedPlaces } from './numerals';
import type { CellPattern, Clue } from './pattern';

const LONGEST_FACTOR = 7;
const MOST_FACTORS = 8;

/** The texts of two numbers that differ. */
export interface NumberPair {
  source: string;
  target: string;
}

export interface Factor {
  pattern: Extract<CellPattern, { cause: 'SCALED' }>;
  size: Decimal;
  estimate: number;
}

/** The last decimal place that the target vouches for. */
function vouchedPlaces(target: string, floatDigits: number | null): number {
  if (floatDigits === null) return printedPlaces(target);
  const firstPlace = Math.floor(Math.log10(Math.abs(Number(target)) || 1));
  return Math.min(printedPlaces(target), floatDigits - 1 - firstPlace);
}

const integerOf = ({ negative, digits }: Decimal): bigint => BigInt((negative ? '-' : '') + digits);
const powerOf = ({ digits, exponent }: Decimal): number => exponent - digits.length;
const magnitude = (number: bigint): bigint => (number < 0n ? -number : number);
const isTenfold = ({ digits, negative }: Decimal): boolean => digits === '1' && !negative;
const tens: bigint[] = [];
const ten = (power: number): bigint => (tens[power] ??= 10n ** BigInt(power));

/** Whether the target is the scaled source exactly, or that number rounded or cut at `places`. */
function fitOf(
  source: Decimal,
  target: Decimal,
  places: number,
  { size, pattern }: Factor,
): 'exact' | 'rounded' | undefined {
  const { divided } = pattern;
  const shift = divided ? -powerOf(size) : powerOf(size);
  const sameSign = (source.negative !== target.negative) === size.negative;
  const sameDigits = size.digits === '1' && sameSign && source.digits === target.digits;
  if (sameDigits && source.exponent + shift === target.exponent) return 'exact';
  // A division is checked by multiplying the other side, so that nothing is rounded here.
  const by = divided ? integerOf(size) : 1n;
  const base = Math.min(powerOf(source) + shift, powerOf(target), -places);
  const wanted = integerOf(source) * (divided ? 1n : integerOf(size)) * ten(powerOf(source) + shift - base);
  const held = integerOf(target) * by * ten(powerOf(target) - base);
  if (wanted === held) return 'exact';
  const unit = magnitude(by) * ten(-places - base);
  const gap = magnitude(wanted - held);
  return gap * 2n <= unit || (gap < unit && magnitude(held) < magnitude(wanted)) ? 'rounded' : undefined;
}

/** How many rows prove a factor when it fits all that differ. `digits` are those of a row that bear it out. */
function rowsThatProve(size: Decimal, exact: boolean, digits: number): number | undefined {
  const tenfold = isTenfold(size);
  if (exact && digits > 1) return tenfold ? 1 : 2;
  if (size.digits.length > 3) return undefined;
  if (exact) return tenfold ? 3 : 4;
  return digits > 1 ? 3 : undefined;
}

export function scalingClue(pair: NumberPair, factor: Factor, floatDigits: number | null): Clue | undefined {
  const from = Number(pair.source);
  const to = Number(pair.target);
  const places = vouchedPlaces(pair.target, floatDigits);
  if (from === 0 || !mayBeWithin(from * factor.estimate, to, 10 ** -places)) return undefined;
  const source = parseDecimal(pair.source);
  const target = parseDecimal(pair.target);
  const fit = source && target && fitOf(source, target, places, factor);
  if (!fit) return undefined;
  // A rounded product says only as much as the digits of the change: 1.001 times 1000 is also 1000 plus 1.
  const change = Math.round((to - from) * 10 ** places);
  const changedDigits = Math.floor(Math.log10(Math.abs(change) || 1));
  const digits =
    fit === 'exact' ? source.digits.length : Math.min(changedDigits, target.exponent + places - 1);
  const { size, pattern } = factor;
  const tenfold = isTenfold(size);
  const whole = !tenfold && powerOf(size) >= 0;
  const plain = fit === 'exact' && digits > 1;
  return {
    pattern,
    among: whole ? { pool: 'multiple', chance: 0.1, cost: 5 } : undefined,
    chance: digits === 1 ? 0.15 : 10 ** -Math.max(0, Math.min(4, digits)),
    cost: tenfold ? 3 : 10 ** (size.digits.length + 2),
    enough: rowsThatProve(size, fit === 'exact', digits),
    leastSamples: tenfold || (plain && size.digits.length === 1) ? 1 : 2,
    sample: `${change}e${places}`,
  };
}

/** The factor of the fewest digits that one pair fits. */
function simplestFactor(pair: NumberPair, floatDigits: number | null): Factor | undefined {
  const ratio = Number(pair.target) / Number(pair.source);
  if (!Number.isFinite(ratio) || !Number.isFinite(1 / ratio)) return undefined;
  const unit = 10 ** -vouchedPlaces(pair.target, floatDigits);
  for (let digits = 1; digits <= LONGEST_FACTOR; digits++) {
    for (const divided of Math.abs(ratio) < 1 ? [true, false] : [false, true]) {
      const text = (divided ? 1 / ratio : ratio).toPrecision(digits);
      const estimate = divided ? 1 / Number(text) : Number(text);
      if (estimate === 1 || !mayBeWithin(Number(pair.source) * estimate, Number(pair.target), unit)) continue;
      const size = parseDecimal(text) as Decimal;
      const pattern = { cause: 'SCALED', factor: formatDecimal(size), divided } as const;
      const factor = { pattern, size, estimate };
      const clue = scalingClue(pair, factor, floatDigits);
      if (clue) return clue.chance < 1 ? factor : undefined;
    }
  }
  return undefined;
}

/** Adds the factors that several of the pairs suggest. Only `proposers` of them are asked. */
export function withProposedFactors(
  known: readonly Factor[],
  pairs: readonly NumberPair[],
  proposers: number,
  floatDigits: number | null,
): Factor[] {
  const votes = new Map<number, { factor: Factor; sources: Set<string> }>();
  const stride = pairs.length / proposers;
  for (let asked = 0; asked < proposers && known.length < MOST_FACTORS; asked++) {
    // Unevenly, so that a column that repeats itself is not asked the same thing each time.
    const pair = pairs[Math.floor((asked + ((asked * 0.618) % 1)) * stride)];
    const factor = pair && simplestFactor(pair, floatDigits);
    if (!factor) continue;
    const vote = entryOf(votes, factor.estimate, () => ({ factor, sources: new Set<string>() }));
    vote.sources.add(pair.source);
  }
  for (const { estimate } of known) votes.delete(estimate);
  const proposed = [...votes.values()]
    .filter(({ factor, sources }) => sources.size > 1 || factor.size.digits.length === 1)
    .sort((a, b) => b.sources.size - a.sources.size);
  return [...known, ...proposed.map(({ factor }) => factor)].slice(0, MOST_FACTORS);
}
