import type { Both } from '../side';
import { parseClock } from '../values/clock';
import { daysSinceEpoch, isRealDay, type Moment, parseMoment } from '../values/moment';
import type { Present } from '../values/value';
import { toInstant } from '../values/zone';
import type { ColumnFacts } from './column-facts';
import type { Clue, Pool, TimeUnit } from './pattern';

const BILLION = 1e9;
const DAY = 86_400;
const HOUR = 3600;

/** Whole seconds and the nanoseconds after them. Both are integers far below 2^53, so they are exact. */
interface Point {
  seconds: number;
  nanos: number;
}

function pointAt(nanosOfDay: number, secondsBefore: number): Point {
  const nanos = nanosOfDay % BILLION;
  return { seconds: secondsBefore + (nanosOfDay - nanos) / BILLION, nanos };
}

function momentPoint(moment: Moment): Point {
  return pointAt(moment.nanos, daysSinceEpoch(moment) * DAY - (moment.offset ?? 0));
}

function clockPoint({ value }: Present): Point | undefined {
  const clock = parseClock(value);
  if (!clock || clock.nanos < 0n || clock.nanos > BigInt(DAY * BILLION)) return undefined;
  return pointAt(Number(clock.nanos), -(clock.offset ?? 0));
}

type Kind = 'timestamps' | 'dates' | 'times';

function readPoints(
  source: Present,
  target: Present,
  zones: Both<string>,
): (Both<Point> & { of: Kind }) | undefined {
  let a = parseMoment(source.value);
  if (!a) {
    const from = clockPoint(source);
    const to = from && clockPoint(target);
    return from && to && { source: from, target: to, of: 'times' };
  }
  let b = parseMoment(target.value);
  if (!b || !isRealDay(a) || !isRealDay(b)) return undefined;
  if ((a.offset === null) !== (b.offset === null))
    [a, b] = [toInstant(a, zones.source), toInstant(b, zones.target)];
  const of = source.value.includes(':') || target.value.includes(':') ? 'timestamps' : 'dates';
  return { source: momentPoint(a), target: momentPoint(b), of };
}

export function timeClues(source: Present, target: Present, facts: ColumnFacts): Clue[] {
  const points = readPoints(source, target, facts.zones);
  if (!points) return [];
  const borrows = points.target.nanos < points.source.nanos;
  const seconds = points.target.seconds - points.source.seconds - Number(borrows);
  const nanos = points.target.nanos - points.source.nanos + (borrows ? BILLION : 0);

  // What the run does not count as a difference does not spoil a shift either.
  const whole = [
    ...(nanos < facts.grain ? [seconds] : []),
    ...(BILLION - nanos < facts.grain ? [seconds + 1] : []),
  ].filter((shift) => shift !== 0);
  const shifts =
    whole.length > 0
      ? whole.map((shift) => shiftClue(shift, 0, points.of, source.value))
      : [shiftClue(seconds, nanos, points.of, source.value)];
  // Of patterns that explain the same rows, the first is reported.
  return [
    ...shifts.filter(({ enough }) => enough === 1),
    ...(points.of === 'dates' || Math.abs(seconds) > DAY ? [] : roundingClues(points, source.value)),
    ...shifts.filter(({ enough }) => enough !== 1),
  ];
}

/** Besides whole hours, in minutes. */
const ODD_ZONES = new Set([210, 270, 330, 345, 390, 570, 630]);

const SHIFT_SIZES: [step: number, pool: Pool, chance: number, among: number][] = [
  [DAY, 'days', 0.05, 0.1],
  [900, 'hours', 0.003, 0.1],
  [60, 'minutes', 0.002, 0.02],
  [0, 'seconds', 0.02, 0.02],
];

function shiftClue(shift: number, nanos: number, of: Kind, sample: string): Clue {
  // A time of day wraps at midnight.
  const seconds = of === 'times' ? DAY / 2 - ((((DAY / 2 - shift) % DAY) + DAY) % DAY) : shift;
  const size = Math.abs(seconds);
  const [, pool, chance, among] = SHIFT_SIZES.find(
    ([step]) => step === 0 || (nanos === 0 && size % step === 0),
  ) as (typeof SHIFT_SIZES)[number];
  const zone = pool === 'hours' && size <= 14 * HOUR && (size % HOUR === 0 || ODD_ZONES.has(size / 60));
  return {
    pattern: { cause: 'TIME_SHIFT', seconds, nanos, of },
    chance,
    among: { pool, chance: among },
    cost: 1 / among,
    enough: zone ? 1 : pool === 'days' ? 3 : 2,
    sample,
  };
}

const UNITS: [TimeUnit, nanos: number, chance: number][] = [
  ['millisecond', 1e6, 0.002],
  ['second', BILLION, 0.002],
  ['minute', 60 * BILLION, 0.03],
  ['hour', HOUR * BILLION, 0.03],
  ['day', DAY * BILLION, 0.05],
];

function roundingClues({ source, target }: Both<Point>, sample: string): Clue[] {
  const gap = (target.seconds - source.seconds) * BILLION + target.nanos - source.nanos;
  const ofDay = (((target.seconds % DAY) + DAY) % DAY) * BILLION + target.nanos;
  return UNITS.flatMap(([to, unit, chance]): Clue[] => {
    if (ofDay % unit !== 0 || Math.abs(gap) >= unit) return [];
    const cuts = [...(gap < 0 ? [true] : []), ...(Math.abs(gap) * 2 <= unit ? [false] : [])];
    return cuts.map((cut) => ({ pattern: { cause: 'ROUNDED', to, cut }, chance, enough: 1, sample }));
  });
}
