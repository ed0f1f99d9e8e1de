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
import { readNumber } from '../values/number';
import { type Present, sameValue } from '../values/value';
import { byReading, type Comparator, IDENTICAL, NEVER, type Verdict } from './comparator';

const NOISE = { 32: 1e-6, 64: 1e-11 } as const;

function scaleOf(type: ColumnType): number | null {
  if (type.kind === 'decimal' || type.kind === 'float') return type.scale ?? null;
  return type.kind === 'integer' ? 0 : null;
}

/** The target's scale, when the source can have more decimal places than that. */
function narrowerScale(source: ColumnType, target: ColumnType): number | null {
  const kept = scaleOf(target);
  const fractional =
    source.kind === 'decimal' || source.kind === 'float' || (source.kind === 'integer' && (kept ?? 0) < 0);
  return fractional && kept !== null && kept < (scaleOf(source) ?? Infinity) ? kept : null;
}

function heldAt(source: Decimal, scale: number | null): Decimal[] {
  return scale === null ? [source] : [source, roundDecimal(source, scale), truncateDecimal(source, scale)];
}

function finite(compare: (source: Decimal, target: Decimal) => Verdict): Comparator['compare'] {
  return (source, target) => {
    const [a, b] = [readNumber(source), readNumber(target)];
    if (typeof a === 'object' && typeof b === 'object') return compare(a, b);
    return a === b && (a !== undefined || sameValue(source, target)) ? 'equal' : 'different';
  };
}

export function exactComparator(source: ColumnType, target: ColumnType): Comparator {
  const scale = narrowerScale(source, target);
  const printedAlike = [source, target].every(
    ({ kind }) => kind === 'integer' || kind === 'decimal' || kind === 'boolean',
  );
  const whole = source.kind !== 'decimal' && target.kind !== 'decimal';
  const bytes =
    !printedAlike || (scale ?? 0) < 0
      ? NEVER
      : whole
        ? IDENTICAL
        : ({ kind: 'fraction', keptDigits: scale } as const);
  if (scale === null) return byReading(spell, bytes);
  const sourceScale = scaleOf(source);
  return {
    compare: finite((a, b) =>
      heldAt(a, scale).some((held) => compareDecimals(held, b) === 0) ? 'equal' : 'different',
    ),
    bytes,
    lossy: `an exact number of ${sourceScale === null ? 'any scale' : `scale ${sourceScale}`} held at scale ${scale}, compared at ${scale}`,
  };
}

function spell(value: Present): string | undefined {
  const number = readNumber(value);
  return typeof number === 'object' ? formatDecimal(number) : number;
}

/** For a pair of which at least one side is a float. */
export function floatComparator(source: ColumnType, target: ColumnType, options: RunOptions): Comparator {
  const bitsOf = (type: ColumnType): 32 | 64 | undefined => (type.kind === 'float' ? type.bits : undefined);
  const [sourceBits, targetBits] = [bitsOf(source), bitsOf(target)];
  const noise = NOISE[sourceBits === 32 || targetBits === 32 ? 32 : 64];
  const relative = options.floatRelativeTolerance ?? (options.comparisonProfile === 'LENIENT' ? noise : 0);
  const absolute = options.floatAbsoluteTolerance ?? 0;
  const scale = narrowerScale(source, target);

  const toFloat = (number: Decimal, bits: 32 | 64 | undefined): number => {
    const wide = Number(formatDecimal(number));
    return bits === 32 ? Math.fround(wide) : wide;
  };
  const stores = (held: Decimal, stored: Decimal): boolean =>
    targetBits
      ? toFloat(held, targetBits) === toFloat(stored, targetBits)
      : compareDecimals(held, stored) === 0;

  const compare = (a: Decimal, b: Decimal): Verdict => {
    const [x, y] = [toFloat(a, sourceBits), toFloat(b, targetBits)];
    // A 32-bit float is copied either as its shortest text or widened bit for bit.
    const spellings = sourceBits === 32 ? [a, parseDecimal(String(x)) ?? a] : [a];
    if (spellings.some((spelling) => heldAt(spelling, scale).some((held) => stores(held, b)))) return 'equal';
    if (relative === 0 && absolute === 0) return 'different';
    const gap = Math.abs(x - y);
    return Number.isFinite(gap) && (gap <= absolute || gap <= relative * Math.max(Math.abs(x), Math.abs(y)))
      ? 'tolerated'
      : 'different';
  };

  const narrowerFloat =
    targetBits !== undefined && targetBits < (sourceBits ?? Infinity) && source.kind !== 'text';
  const chosen = options.floatRelativeTolerance !== null || options.floatAbsoluteTolerance !== null;
  return {
    compare: finite(compare),
    bytes: sourceBits && targetBits ? IDENTICAL : NEVER,
    tolerates: chosen ? 'no more than the float tolerance' : 'float noise',
    lossy:
      scale !== null
        ? `a number held at scale ${scale}, compared at ${scale}`
        : narrowerFloat
          ? `${sourceBits ? `a ${sourceBits}-bit float` : 'an exact number'} held as a ${targetBits}-bit float, compared as one`
          : undefined,
  };
}
