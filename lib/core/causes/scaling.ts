import type { Both } from '../side';
import { type Decimal, formatDecimal, parseDecimal, roundDecimal } from '../values/decimal';
import type { Clue } from './pattern';

const LONGEST_FACTOR = 7;
/** Beyond these, the exact products would be needlessly large. */
const LARGEST_EXPONENT = 100;
const MOST_DIGITS = 100;
const PROPOSERS = 64;
const MOST_FACTORS = 8;

/** Two numbers that differ. `places` is the last decimal place that the target vouches for. */
export interface NumberPair extends Both<Decimal> {
  places: number;
}

export interface Factor {
  size: Decimal;
  divided: boolean;
}

export function mayBeScaled({ source, target }: Both<Decimal>): boolean {
  const usable = ({ digits, exponent }: Decimal): boolean =>
    digits !== '' && digits.length <= MOST_DIGITS && Math.abs(exponent) <= LARGEST_EXPONENT;
  return usable(source) && usable(target);
}

export function vouchedPlaces(text: string, { exponent }: Decimal, floatDigits: number | null): number {
  const point = text.indexOf('.');
  const printed = /e/i.test(text) ? Infinity : point < 0 ? 0 : text.length - point - 1;
  return Math.min(printed, (floatDigits ?? MOST_DIGITS) - exponent);
}

const integerOf = ({ negative, digits }: Decimal): bigint => BigInt((negative ? '-' : '') + digits);
const powerOf = ({ digits, exponent }: Decimal): number => exponent - digits.length;
const magnitude = (number: bigint): bigint => (number < 0n ? -number : number);
const tens: bigint[] = [];
const ten = (power: number): bigint => (tens[power] ??= 10n ** BigInt(power));

/** Whether the target is the scaled source exactly, or that number rounded or cut at the target's last place. */
function fitOf(
  { source, target, places }: NumberPair,
  { size, divided }: Factor,
): 'exact' | 'rounded' | undefined {
  const [factor, factorPower] = [integerOf(size), powerOf(size)];
  // A division is checked by multiplying the other side, so that nothing is rounded here.
  const [left, leftPower] = divided
    ? [integerOf(source), powerOf(source)]
    : [integerOf(source) * factor, powerOf(source) + factorPower];
  const [by, byPower] = divided ? [factor, factorPower] : [1n, 0];
  const base = Math.min(leftPower, powerOf(target) + byPower, byPower - places);
  const wanted = left * ten(leftPower - base);
  const held = integerOf(target) * by * ten(powerOf(target) + byPower - base);
  if (wanted === held) return 'exact';
  const unit = magnitude(by) * ten(byPower - places - base);
  const gap = magnitude(wanted - held);
  return gap * 2n <= unit || (gap < unit && magnitude(held) < magnitude(wanted)) ? 'rounded' : undefined;
}

function quotient(over: Decimal, under: Decimal): Decimal {
  const extra = LONGEST_FACTOR + 2 + under.digits.length;
  const whole = (integerOf(over) * ten(extra)) / integerOf(under);
  return parseDecimal(`${whole}e${powerOf(over) - powerOf(under) - extra}`) as Decimal;
}

/** The factor of the fewest digits that one pair fits. */
function simplestFactor(pair: NumberPair): Factor | undefined {
  const ratios = [
    { size: quotient(pair.target, pair.source), divided: false },
    { size: quotient(pair.source, pair.target), divided: true },
  ].sort((a, b) => b.size.exponent - a.size.exponent);
  for (let digits = 1; digits <= LONGEST_FACTOR; digits++) {
    const factor = ratios
      .map(({ size, divided }) => ({ size: roundDecimal(size, digits - size.exponent), divided }))
      .find((rounded) => formatDecimal(rounded.size) !== '1' && fitOf(pair, rounded));
    if (factor) return factor;
  }
  return undefined;
}

/** Adds the factors that several of the pairs suggest. Division is slow, so only some pairs are asked. */
export function withProposedFactors(known: readonly Factor[], pairs: readonly NumberPair[]): Factor[] {
  const nameOf = ({ size, divided }: Factor): string => `${divided}${formatDecimal(size)}`;
  const votes = new Map<string, { factor: Factor; count: number }>();
  const stride = pairs.length <= PROPOSERS * 4 ? 1 : pairs.length / PROPOSERS;
  for (let place = 0; place < pairs.length; place += stride) {
    const factor = simplestFactor(pairs[Math.floor(place)] as NumberPair);
    if (factor) votes.set(nameOf(factor), { factor, count: (votes.get(nameOf(factor))?.count ?? 0) + 1 });
  }
  for (const factor of known) votes.delete(nameOf(factor));
  const proposed = [...votes.values()]
    .filter(({ count }) => count >= (stride > 1 ? 4 : pairs.length > MOST_FACTORS ? 2 : 1))
    .sort((a, b) => b.count - a.count);
  return [...known, ...proposed.map(({ factor }) => factor)].slice(0, MOST_FACTORS);
}

export function scalingClue(pair: NumberPair, factor: Factor): Clue | undefined {
  const { source, target, places } = pair;
  const { size, divided } = factor;
  const grown = target.exponent - source.exponent - (divided ? 1 - size.exponent : size.exponent - 1);
  const fit = Math.abs(grown) <= 1 && fitOf(pair, factor);
  if (!fit) return undefined;
  const base = Math.min(powerOf(source), powerOf(target), -places);
  const change = magnitude(
    integerOf(target) * ten(powerOf(target) - base) - integerOf(source) * ten(powerOf(source) - base),
  );
  // A rounded product says only as much as the digits of the change: 1.001 times 1000 is also 1000 plus 1.
  const changedDigits = (change / ten(-places - base)).toString().length - 1;
  const digits =
    fit === 'exact' ? source.digits.length : Math.min(changedDigits, target.exponent + places - 1);
  const tenfold = size.digits === '1' && !size.negative;
  return {
    pattern: { cause: 'SCALED', factor: formatDecimal(size), divided },
    chance: digits === 1 ? 0.15 : 10 ** -Math.max(0, Math.min(4, digits)),
    cost: tenfold ? 3 : 10 ** (size.digits.length + 2),
    enough: tenfold && fit === 'exact' && digits > 1 ? 1 : undefined,
    leastSamples: tenfold ? 1 : 2,
    sample: `${change}e${base}`,
  };
}
