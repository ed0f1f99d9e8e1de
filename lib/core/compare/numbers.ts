import type { RunOptions } from '../run/options';
import type { ColumnType } from '../table';
import {
  compareDecimals,
  type Decimal,
  formatDecimal,
  parseDecimal,
  roundDecimal,
  truncateDecimal,
} from '../values/decimal';
import { readBoolean, readNumber, spellNumber } from '../values/number';
import { type Present, sameValue } from '../values/value';
import {
  byReading,
  type ByteRule,
  type Comparator,
  IDENTICAL,
  listChoices,
  NEVER,
  type Verdict,
} from './comparator';

const NOISE = { 32: 1e-6, 64: 1e-11 } as const;
/** Rounding to fewer decimal places than this loses cents, so it is never forgiven. */
const LEAST_SCALE = 2;

function scaleOf(type: ColumnType): number | null {
  if (type.kind === 'decimal' || type.kind === 'float') return type.scale ?? null;
  return type.kind === 'integer' ? 0 : null;
}

/** The target's scale, when the source can have more decimal places and may be rounded or cut to it. */
function forgivenScale(source: ColumnType, target: ColumnType, options: RunOptions): number | null {
  const kept = scaleOf(target);
  if (options.comparisonProfile === 'LOSSLESS' || kept === null || kept < LEAST_SCALE) return null;
  const fractional = source.kind === 'decimal' || source.kind === 'float' || source.kind === 'text';
  // A file, say, may hold more decimal places than its type names.
  const unbound = source.holdsAnyCell && !target.holdsAnyCell;
  return fractional && (unbound || kept < (scaleOf(source) ?? Infinity)) ? kept : null;
}

function heldAt(source: Decimal, scale: number): Decimal[] {
  return [roundDecimal(source, scale), truncateDecimal(source, scale)];
}

function same(a: Decimal, b: Decimal): boolean {
  return compareDecimals(a, b) === 0;
}

function isWhole({ digits, exponent }: Decimal): boolean {
  return digits.length <= exponent;
}

function finite(compare: (source: Decimal, target: Decimal) => Verdict): Comparator['compare'] {
  return (source, target) => {
    const [a, b] = [readNumber(source), readNumber(target)];
    if (typeof a === 'object' && typeof b === 'object') return compare(a, b);
    return a === b && (a !== undefined || sameValue(source, target)) ? 'equal' : 'different';
  };
}

export function exactComparator(source: ColumnType, target: ColumnType, options: RunOptions): Comparator {
  const scale = forgivenScale(source, target, options);
  const printedAlike = [source, target].every(
    ({ kind }) => kind === 'integer' || kind === 'decimal' || kind === 'boolean',
  );
  const whole = source.kind !== 'decimal' && target.kind !== 'decimal';
  const alike: ByteRule = whole ? IDENTICAL : { kind: 'fraction', keptDigits: scale };
  const bytes = printedAlike ? alike : NEVER;
  if (scale === null) return byReading(spellNumber, bytes);
  const sourceScale = scaleOf(source);
  return {
    compare: finite((a, b) => {
      if (same(a, b)) return 'equal';
      return heldAt(a, scale).some((held) => same(held, b)) ? 'tolerated' : 'different';
    }),
    bytes,
    tolerates: `rounding to scale ${scale}`,
    lossy:
      (sourceScale ?? Infinity) > scale
        ? `an exact number of ${sourceScale === null ? 'any scale' : `scale ${sourceScale}`} held at scale ${scale}, compared at ${scale}`
        : undefined,
  };
}

export function spellFlag(value: Present): string | undefined {
  const truth = readBoolean(value);
  return truth === undefined ? spellNumber(value) : String(Number(truth));
}

type Bits = 32 | 64 | undefined;

function toFloat(number: Decimal, bits: Bits): number {
  const wide = Number(formatDecimal(number));
  return bits === 32 ? Math.fround(wide) : wide;
}

/** A float of a declared scale stands for the number that its database prints, not for the nearest that it could store. */
function printed(number: Decimal, type: ColumnType): Decimal {
  const scale = type.kind === 'float' && !type.holdsAnyCell ? type.scale : undefined;
  return scale === undefined ? number : roundDecimal(number, scale);
}

/** A float is copied as it is printed, widened bit for bit, or, if it is whole, with all its digits. */
function copiesOf(number: Decimal, type: ColumnType): Decimal[] {
  if (type.kind !== 'float') return [number];
  const float = toFloat(number, type.bits);
  const spellings = [float, ...(Number.isInteger(float) ? [BigInt(float)] : [])];
  return [printed(number, type), ...spellings.flatMap((form) => parseDecimal(String(form)) ?? [])];
}

/** For a pair of which at least one side is a float. A float stands for its shortest spelling. */
export function floatComparator(source: ColumnType, target: ColumnType, options: RunOptions): Comparator {
  const bitsOf = (type: ColumnType): Bits => (type.kind === 'float' ? type.bits : undefined);
  const [sourceBits, targetBits] = [bitsOf(source), bitsOf(target)];
  const floats = sourceBits !== undefined && targetBits !== undefined;
  const profile = options.comparisonProfile;
  const { floatRelativeTolerance: relative, floatAbsoluteTolerance: absolute } = options;
  const scale = forgivenScale(source, target, options);
  // An exact number has no noise, and neither may noise hide what too small a scale has cut off.
  const mayBlur = floats && profile !== 'LOSSLESS' && (scaleOf(target) ?? Infinity) >= LEAST_SCALE;
  const narrows = mayBlur && targetBits < sourceBits;
  const noisy = mayBlur && profile === 'LENIENT' && relative === null;
  const noise = noisy ? NOISE[sourceBits === 32 || targetBits === 32 ? 32 : 64] : 0;

  const compare = (a: Decimal, stored: Decimal): Verdict => {
    const b = printed(stored, target);
    if (same(a, b)) return 'equal';
    const [x, y] = [toFloat(a, sourceBits), toFloat(stored, targetBits)];
    const copies = copiesOf(a, source);
    if ((floats && x === y) || copies.some((copy) => same(copy, b))) return 'equal';
    if (scale !== null && copies.some((copy) => heldAt(copy, scale).some((held) => same(held, b))))
      return 'tolerated';
    const [gap, size] = [Math.abs(x - y), Math.max(Math.abs(x), Math.abs(y))];
    if (!Number.isFinite(gap)) return 'different';
    if ((absolute && gap <= absolute) || (relative && gap <= relative * size)) return 'tolerated';
    // A number that was too small for the target is gone, not rounded.
    if ((isWhole(a) && isWhole(b)) || y === 0) return 'different';
    return (narrows && Math.fround(x) === y) || (noisy && gap <= noise * size) ? 'tolerated' : 'different';
  };

  return {
    compare: finite(compare),
    bytes: floats ? IDENTICAL : NEVER,
    tolerates: listChoices([
      scale !== null && `rounding to scale ${scale}`,
      narrows && !noisy && 'rounding to a 32-bit float',
      noisy && 'float noise',
      (relative !== null || absolute !== null) && 'no more than the float tolerance',
    ]),
    lossy:
      scale !== null
        ? `a number held at scale ${scale}, compared at ${scale}`
        : narrows
          ? 'a 64-bit float held as a 32-bit float, compared as one unless it is whole'
          : undefined,
  };
}
