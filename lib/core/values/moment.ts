/**
 * A date with a time of day, in the proleptic Gregorian calendar. Year 0 is 1 BC.
 * It may name a day that does not exist, such as a zero date.
 */
export interface Moment {
  year: number;
  month: number;
  day: number;
  /** Since midnight. */
  nanos: number;
  /** Seconds east of UTC; null on a wall clock. */
  offset: number | null;
}

export const SECOND = 1_000_000_000n;
export const DAY = 86_400n * SECOND;

const MOMENT =
  /^(\d{4,7})-(\d\d)-(\d\d)(?:[ T](\d\d):(\d\d)(?::(\d\d)(?:\.(\d{1,9}))?)? ?(Z|UTC|[+-]\d\d(?::?\d\d){0,2})?)?( BC)?$/;

/** Reads ISO 8601 and the databases' own output. Local spellings such as 31/12/2026 are not dates. */
export function parseMoment(text: string): Moment | undefined {
  const match = MOMENT.exec(text);
  if (!match) return undefined;
  const [, year, month, day, hour = '0', minute = '0', second = '0', fraction = '', zone, era] = match;
  if (+hour > 23 || +minute > 59 || +second > 59 || Number(month) > 12 || Number(day) > 31) return undefined;
  return {
    year: era ? 1 - Number(year) : Number(year),
    month: Number(month),
    day: Number(day),
    nanos: (+hour * 3600 + +minute * 60 + +second) * 1e9 + Number(fraction.padEnd(9, '0')),
    offset: zone === undefined ? null : parseOffset(zone),
  };
}

export function parseOffset(zone: string): number {
  if (zone === 'Z' || zone === 'UTC') return 0;
  const [hours = 0, minutes = 0, seconds = 0] = (zone.match(/\d\d/g) ?? []).map(Number);
  const size = hours * 3600 + minutes * 60 + seconds;
  return zone.startsWith('-') && size > 0 ? -size : size;
}

export function isRealDay({ year, month, day }: Moment): boolean {
  const leap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  const length = month === 2 ? (leap ? 29 : 28) : [4, 6, 9, 11].includes(month) ? 30 : 31;
  return month >= 1 && day >= 1 && day <= length;
}

const DAYS_PER_CYCLE = 146_097;
const MILLIS_PER_DAY = 86_400_000;

/** The calendar repeats every 400 years, which brings any year within the range of `Date.UTC`. */
export function daysSinceEpoch({ year, month, day }: Moment): number {
  const cycles = Math.floor((year - 2000) / 400);
  return Date.UTC(year - cycles * 400, month - 1, day) / MILLIS_PER_DAY + cycles * DAYS_PER_CYCLE;
}

/** The wall clock as nanoseconds since 1970. Each day that does not exist gets a span of its own, far from all others. */
export function wallNanos(moment: Moment): bigint {
  const days = isRealDay(moment)
    ? daysSinceEpoch(moment)
    : 1e12 + 4 * (moment.year * 10_000 + moment.month * 100 + moment.day);
  return BigInt(days) * DAY + BigInt(moment.nanos);
}

export function utcNanos(moment: Moment): bigint {
  return wallNanos(moment) - BigInt(moment.offset ?? 0) * SECOND;
}

export function floorTo(nanos: bigint, unit: bigint): bigint {
  return nanos - (((nanos % unit) + unit) % unit);
}

export function momentAt(wall: bigint, offset: number | null): Moment {
  const midnight = floorTo(wall, DAY);
  const days = Number(midnight / DAY);
  const cycles = Math.floor(days / DAYS_PER_CYCLE);
  const date = new Date((days - cycles * DAYS_PER_CYCLE) * MILLIS_PER_DAY);
  return {
    year: date.getUTCFullYear() + cycles * 400,
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
    nanos: Number(wall - midnight),
    offset,
  };
}

export function pad(number: number, width = 2): string {
  return String(number).padStart(width, '0');
}

export function formatClock(nanos: number): string {
  const seconds = Math.floor(nanos / 1e9);
  const fraction = pad(nanos % 1e9, 9).replace(/0+$/, '');
  const clock = `${pad(Math.floor(seconds / 3600))}:${pad(Math.floor(seconds / 60) % 60)}:${pad(seconds % 60)}`;
  return fraction === '' ? clock : `${clock}.${fraction}`;
}

export function formatOffset(offset: number): string {
  return (offset < 0 ? '-' : '+') + formatClock(Math.abs(offset) * 1e9).replace(/(?::00)+$/, '');
}

export function formatMoment(moment: Moment, part: 'date' | 'timestamp'): string {
  const beforeEra = moment.year <= 0 && isRealDay(moment);
  const date = `${pad(beforeEra ? 1 - moment.year : moment.year, 4)}-${pad(moment.month)}-${pad(moment.day)}`;
  const zone = moment.offset === null ? '' : formatOffset(moment.offset);
  return date + (part === 'date' ? '' : ` ${formatClock(moment.nanos)}${zone}`) + (beforeEra ? ' BC' : '');
}
