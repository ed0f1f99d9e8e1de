import { DAY, parseOffset, SECOND } from './moment';
import type { Present } from './value';

/** A time of day, or a duration, which may be negative or longer than a day. */
export interface Clock {
  nanos: bigint;
  offset: number | null;
}

export interface Interval {
  months: number;
  days: number;
  nanos: bigint;
}

const CLOCK = /^([+-]?)(\d{1,10}):([0-5]\d)(?::([0-5]\d)(?:\.(\d{1,9}))?)?(Z|[+-]\d\d(?::\d\d){0,2})?$/;
const INTERVAL = /^(?:([+-]?\d+) years? ?)?(?:([+-]?\d+) mon(?:th)?s? ?)?(?:([+-]?\d+) days? ?)?(\S+)?$/;

export function parseClock(text: string): Clock | undefined {
  const match = CLOCK.exec(text);
  if (!match) return undefined;
  const [, sign, hour = '0', minute = '0', second = '0', fraction = '', zone] = match;
  const size = BigInt(+hour * 3600 + +minute * 60 + +second) * SECOND + BigInt(fraction.padEnd(9, '0'));
  return { nanos: sign === '-' ? -size : size, offset: zone === undefined ? null : parseOffset(zone) };
}

/** Reads `1 year 2 mons -3 days +04:05:06.7`, any part of which may be absent. */
export function parseInterval(text: string): Interval | undefined {
  const match = text === '' ? null : INTERVAL.exec(text);
  if (!match) return undefined;
  const [, years = '0', months = '0', days = '0', time = '00:00'] = match;
  const clock = parseClock(time);
  if (!clock || clock.offset !== null) return undefined;
  return { months: +years * 12 + +months, days: +days, nanos: clock.nanos };
}

export function spellInterval({ value }: Present): string | undefined {
  const interval = parseInterval(value);
  return interval && `${interval.months} ${interval.days} ${interval.nanos}`;
}

/** A clock's own value, or an interval's length with days of 24 hours. Months have no fixed length. */
export function readDuration(text: string): Clock | undefined {
  const clock = parseClock(text);
  if (clock) return clock;
  const interval = parseInterval(text);
  if (!interval || interval.months !== 0) return undefined;
  return { nanos: BigInt(interval.days) * DAY + interval.nanos, offset: null };
}
