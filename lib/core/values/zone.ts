import { entryOf } from '../group-by';
import {
  floorTo,
  isRealDay,
  type Moment,
  momentAt,
  parseOffset,
  SECOND,
  utcNanos,
  wallNanos,
} from './moment';

export const UTC = 'UTC';

const FIXED_OFFSET = /^[+-](?:0\d|1[0-4]):[0-5]\d$/;
const DAY_SECONDS = 86_400;
/** `Intl` knows no instant beyond this. */
const LAST_SECOND = 8e12;
const CACHED_DAYS = 20_000;

const zones = new Map<string, { format: Intl.DateTimeFormat; byDay: Map<number, number> }>();

export function isTimeZone(name: string): boolean {
  try {
    offsetAt(name, 0);
    return true;
  } catch {
    return false;
  }
}

/** Seconds east of UTC at an instant. Asking `Intl` is slow, so days without a change are remembered. */
export function offsetAt(zone: string, second: number): number {
  if (zone === UTC) return 0;
  if (FIXED_OFFSET.test(zone)) return parseOffset(zone);
  const known = entryOf(zones, zone, () => ({
    format: new Intl.DateTimeFormat('en-US', { timeZone: zone, timeZoneName: 'longOffset' }),
    byDay: new Map(),
  }));
  const ask = (when: number): number => {
    const printed = known.format.format(Math.max(-LAST_SECOND, Math.min(LAST_SECOND, when)) * 1000);
    return parseOffset(/GMT([+-][\d:]+)/.exec(printed)?.[1] ?? 'Z');
  };
  const atMidnight = (day: number): number => {
    if (known.byDay.size > CACHED_DAYS) known.byDay.clear();
    return entryOf(known.byDay, day, () => ask(day * DAY_SECONDS));
  };
  const day = Math.floor(second / DAY_SECONDS);
  return atMidnight(day) === atMidnight(day + 1) ? atMidnight(day) : ask(second);
}

function wholeSeconds(nanos: bigint): number {
  return Number(floorTo(nanos, SECOND) / SECOND);
}

/** What clocks in the zone show at an instant. */
export function toWallClock(moment: Moment, zone: string): Moment {
  if (moment.offset === null || !isRealDay(moment)) return { ...moment, offset: null };
  const instant = utcNanos(moment);
  return momentAt(instant + BigInt(offsetAt(zone, wholeSeconds(instant))) * SECOND, null);
}

/**
 * The instant, in UTC, of a wall clock in the zone. A time that occurs twice is
 * the later one, and a time inside a gap keeps the offset from before the gap.
 */
export function toInstant(moment: Moment, zone: string): Moment {
  if (!isRealDay(moment)) return { ...moment, offset: 0 };
  if (moment.offset !== null) return moment.offset === 0 ? moment : momentAt(utcNanos(moment), 0);
  const wall = wallNanos(moment);
  const second = wholeSeconds(wall);
  const after = offsetAt(zone, second + DAY_SECONDS);
  const offset = offsetAt(zone, second - after) === after ? after : offsetAt(zone, second - DAY_SECONDS);
  return momentAt(wall - BigInt(offset) * SECOND, 0);
}
