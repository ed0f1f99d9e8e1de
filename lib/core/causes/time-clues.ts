import type { Both } from '../side';
import { parseClock } from '../values/clock';
import { daysSinceEpoch, isRealDay, type Moment, parseMoment } from '../values/moment';
import type { Present } from '../values/value';
import { toInstant } from '../values/zone';
import type { ColumnFacts } from './column-facts';
import type { Clue, TimeUnit } from './pattern';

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
  // One instant in two types or spellings is neither shifted nor rounded.
  if (seconds === 0 && nanos === 0) return [];

  const { of } = points;
  const clues = of === 'dates' || Math.abs(seconds) > DAY ? [] : roundingClues(points, source.value);
  // Of patterns that explain the same rows the first is reported, and whole minutes are likelier a shift.
  const add = (clue: Clue): number =>
    clue.among?.pool !== 'seconds' ? clues.unshift(clue) : clues.push(clue);
  // What the run does not count as a difference does not spoil a shift either.
  const below = nanos < facts.grain && seconds !== 0;
  const above = BILLION - nanos < facts.grain && seconds !== -1;
  if (below) add(shiftClue(seconds, 0, of, source.value));
  if (above) add(shiftClue(seconds + 1, 0, of, source.value));
  if (!below && !above) add(shiftClue(seconds, nanos, of, source.value));
  return clues;
}

/** Besides whole hours, in minutes. */
const ODD_ZONES = new Set([210, 270, 330, 345, 390, 570, 630]);

const SHIFT_CHANCES = {
  days: { chance: 0.05, among: { pool: 'days', chance: 0.1 } },
  hours: { chance: 0.003, among: { pool: 'hours', chance: 0.1 } },
  minutes: { chance: 0.002, among: { pool: 'minutes', chance: 0.02 } },
  seconds: { chance: 0.02, among: { pool: 'seconds', chance: 0.02 } },
} as const;

function shiftClue(shift: number, nanos: number, of: Kind, sample: string): Clue {
  // A time of day wraps at midnight.
  const seconds = of === 'times' ? DAY / 2 - ((((DAY / 2 - shift) % DAY) + DAY) % DAY) : shift;
  const size = Math.abs(seconds);
  const pool =
    nanos > 0 || size % 60 > 0 ? 'seconds' : size % 900 > 0 ? 'minutes' : size % DAY > 0 ? 'hours' : 'days';
  const { chance, among } = SHIFT_CHANCES[pool];
  const zone = pool === 'hours' && size <= 14 * HOUR && (size % HOUR === 0 || ODD_ZONES.has(size / 60));
  return {
    pattern: { cause: 'TIME_SHIFT', seconds, nanos, of },
    chance,
    among,
    cost: 1 / among.chance,
    enough: zone ? 1 : pool === 'days' ? 3 : 2,
    sample,
  };
}

const UNITS: { to: TimeUnit; unit: number; chance: number }[] = [
  { to: 'millisecond', unit: 1e6, chance: 0.002 },
  { to: 'second', unit: BILLION, chance: 0.002 },
  { to: 'minute', unit: 60 * BILLION, chance: 0.03 },
  { to: 'hour', unit: HOUR * BILLION, chance: 0.03 },
  { to: 'day', unit: DAY * BILLION, chance: 0.05 },
];

function roundingClues({ source, target }: Both<Point>, sample: string): Clue[] {
  const gap = (target.seconds - source.seconds) * BILLION + target.nanos - source.nanos;
  const ofDay = (((target.seconds % DAY) + DAY) % DAY) * BILLION + target.nanos;
  const clues: Clue[] = [];
  for (const { to, unit, chance } of UNITS) {
    if (Math.abs(gap) >= unit || ofDay % unit !== 0) continue;
    const clue = { chance, cost: 20, enough: chance < 0.01 || to === 'day' ? 1 : 2, sample };
    if (gap < 0) clues.push({ ...clue, pattern: { cause: 'ROUNDED', to, way: 'down' } });
    if (Math.abs(gap) * 2 <= unit) clues.push({ ...clue, pattern: { cause: 'ROUNDED', to, way: 'nearest' } });
  }
  return clues;
}
