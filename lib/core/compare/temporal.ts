import type { RunOptions } from '../run/options';
import type { ColumnType } from '../table';
import { readDuration } from '../values/clock';
import type { Typed } from '../values/convert';
import { DAY, floorTo, type Moment, parseMoment, SECOND, utcNanos, wallNanos } from '../values/moment';
import type { Present } from '../values/value';
import { toInstant, toWallClock, UTC } from '../values/zone';
import { type Comparator, IDENTICAL, listChoices, NEVER, type Verdict } from './comparator';

const UNITS = {
  NANOS: { size: 1n, name: 'nanosecond' },
  MICROS: { size: 1000n, name: 'microsecond' },
  MILLIS: { size: 1_000_000n, name: 'millisecond' },
  SECONDS: { size: SECOND, name: 'second' },
} as const;

const ZONE_STEP = 900n * SECOND;
const WIDEST_ZONE = 14n * 3600n * SECOND;

/** How two points on one time line, in nanoseconds, are compared. */
interface Scale extends Pick<Comparator, 'lossy' | 'tolerates'> {
  keptDigits: number | null;
  compare(source: bigint, target: bigint): Verdict;
}

function digitsOf(type: ColumnType): number {
  if (type.kind === 'date') return 0;
  return type.kind === 'interval' ? 6 : (('precision' in type ? type.precision : null) ?? 9);
}

function precisionOf(options: RunOptions): { size: bigint; name: string } {
  return UNITS[options.temporalPrecision ?? (options.comparisonProfile === 'LENIENT' ? 'MILLIS' : 'NANOS')];
}

/** Whether the target keeps fewer digits than the source, and may hold a value rounded or cut to them. */
function roundsTo(source: ColumnType, target: ColumnType, options: RunOptions): boolean {
  return options.comparisonProfile !== 'LOSSLESS' && digitsOf(target) < digitsOf(source);
}

/** The nanoseconds, up to a second, below which two times of these columns are not told apart. */
export function temporalGrain(source: ColumnType, target: ColumnType, options: RunOptions): number {
  const cuts = options.timestampMode === 'IGNORE_FRACTIONS' || options.timestampMode === 'IGNORE_TIME';
  const kept = roundsTo(source, target, options) ? digitsOf(target) : 9;
  return Math.max(10 ** (9 - kept), Number(cuts ? SECOND : precisionOf(options).size));
}

function scaleFor(
  source: ColumnType,
  target: ColumnType,
  options: RunOptions,
  forgivesShift: boolean,
): Scale {
  const { timestampMode: mode } = options;
  const precision = precisionOf(options);
  // These two modes cut both sides, so a target that rounded upwards differs under them.
  const cuts = mode === 'IGNORE_FRACTIONS' || mode === 'IGNORE_TIME';
  const unit = mode === 'IGNORE_TIME' ? DAY : mode === 'IGNORE_FRACTIONS' ? SECOND : precision.size;
  const keptDigits =
    !cuts && target.kind !== 'date' && roundsTo(source, target, options) ? digitsOf(target) : null;
  const step = 10n ** BigInt(9 - (keptDigits ?? 9));

  const close = (held: bigint, stored: bigint): boolean => {
    const gap = floorTo(held, unit) - floorTo(stored, unit);
    if (gap === 0n) return true;
    return forgivesShift && gap % ZONE_STEP === 0n && gap <= WIDEST_ZONE && gap >= -WIDEST_ZONE;
  };

  return {
    keptDigits,
    compare(a, b) {
      if (a === b) return 'equal';
      const held = keptDigits === null ? [a] : [a, floorTo(a, step), floorTo(a + step / 2n, step)];
      return held.some((value) => close(value, b)) ? 'tolerated' : 'different';
    },
    lossy:
      keptDigits === null
        ? undefined
        : `a time with ${digitsOf(source)} fractional digits held with ${keptDigits}, compared at ${keptDigits}`,
    tolerates: listChoices([
      keptDigits !== null && `rounding to ${keptDigits} fractional digits`,
      mode === 'IGNORE_TIME'
        ? 'the time of day'
        : unit > 1n && `fractions of a ${cuts ? 'second' : precision.name}`,
      forgivesShift && 'a time zone shift',
    ]),
  };
}

function better(a: Verdict, b: Verdict): Verdict {
  return a === 'equal' || b === 'different' ? a : b;
}

function unreadable(source: Present, target: Present): Verdict {
  return source.value === target.value ? 'equal' : 'different';
}

/** Whether a wall clock meets an instant in a zone other than UTC, so that equal text means different moments. */
export function crossesZones(source: Typed, target: Typed): boolean {
  const zoned = ({ type }: Typed): boolean => type.kind === 'timestamp' && type.zoned;
  return zoned(source) !== zoned(target) && (zoned(source) ? target : source).zone !== UTC;
}

/** For dates and timestamps, either of which may be held as text. */
export function momentComparator(source: Typed, target: Typed, options: RunOptions): Comparator {
  const hasClock = source.type.kind !== 'date' || target.type.kind !== 'date';
  const scale = scaleFor(source.type, target.type, options, options.tolerateTimezoneShift && hasClock);

  const compare = (a: Moment, b: Moment): Verdict => {
    if (a.offset !== null && b.offset !== null) {
      if (options.timestampMode === 'EXACT' && a.offset !== b.offset) return 'different';
      return scale.compare(utcNanos(a), utcNanos(b));
    }
    if (a.offset === null && b.offset === null) return scale.compare(wallNanos(a), wallNanos(b));
    const { zone } = a.offset === null ? source : target;
    if (options.timestampMode === 'EXACT' && (a.offset ?? b.offset) !== 0)
      return scale.compare(wallNanos(a), wallNanos(b));
    // Wall clocks settle an hour that occurs twice; instants settle one that never occurs.
    const byWall = scale.compare(wallNanos(toWallClock(a, zone)), wallNanos(toWallClock(b, zone)));
    if (byWall === 'equal' || options.timestampMode === 'IGNORE_TIME') return byWall;
    return better(byWall, scale.compare(wallNanos(toInstant(a, zone)), wallNanos(toInstant(b, zone))));
  };

  const printedAlike = source.type.kind === target.type.kind && !crossesZones(source, target);
  return {
    compare(sourceValue, targetValue) {
      const [a, b] = [parseMoment(sourceValue.value), parseMoment(targetValue.value)];
      return a && b ? compare(a, b) : unreadable(sourceValue, targetValue);
    },
    bytes: !printedAlike ? NEVER : hasClock ? { kind: 'fraction', keptDigits: scale.keptDigits } : IDENTICAL,
    lossy: scale.lossy,
    tolerates: scale.tolerates,
  };
}

/** For times of day and durations, either of which may be held as text or as an interval. */
export function clockComparator(source: ColumnType, target: ColumnType, options: RunOptions): Comparator {
  const scale = scaleFor(source, target, options, false);
  const plain = (type: ColumnType): boolean => type.kind === 'time' && !type.zoned;
  const alike = source.kind === target.kind ? IDENTICAL : NEVER;
  const inUtc = (nanos: bigint, offset: number | null): bigint =>
    (nanos - BigInt(offset ?? 0) * SECOND + DAY) % DAY;
  return {
    compare(sourceValue, targetValue) {
      const [a, b] = [readDuration(sourceValue.value), readDuration(targetValue.value)];
      if (!a || !b) return unreadable(sourceValue, targetValue);
      if ((a.offset ?? 0) !== (b.offset ?? 0)) {
        // A time of day is stored with its offset, so another offset is another value.
        const exact = options.timestampMode === 'EXACT' || options.comparisonProfile === 'LOSSLESS';
        if (exact || [a, b].some(({ nanos }) => nanos < 0n || nanos > DAY)) return 'different';
        return scale.compare(inUtc(a.nanos, a.offset), inUtc(b.nanos, b.offset));
      }
      // A negative duration is rounded and cut by its size.
      return a.nanos < 0n ? scale.compare(-a.nanos, -b.nanos) : scale.compare(a.nanos, b.nanos);
    },
    bytes: plain(source) && plain(target) ? { kind: 'fraction', keptDigits: scale.keptDigits } : alike,
    lossy: scale.lossy,
    tolerates: scale.tolerates,
  };
}
