import type { DateOrder } from '../../../core/files/options';
import { DAY, isRealDay, type Moment, momentAt, parseMoment, parseOffset } from '../../../core/values/moment';

/** A real day, with or without a time and UTC, as databases print it. Most cells are, and need no taking apart. */
export const PLAIN_MOMENT =
  /^\d{4}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30))(?:[ T](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,9})?(?:Z|\+00)?)?$/;

export function utcMarkOf(moment: string): string {
  return moment.endsWith('Z') ? 'Z' : moment.endsWith('+00') ? '+00' : '';
}

const CLOCK = String.raw`(?<hour>\d{1,2}):(?<minute>[0-5]\d)(?::(?<second>[0-5]\d)(?:[.,](?<fraction>\d{1,9}))?)?(?:\s?(?<half>[ap])\.?\s?m\.?)?`;
const ZONE = String.raw`(?:\s?(?<utc>Z|UTC|GMT)?(?<offset>[+-]\d\d(?::?\d\d)?)?)`;
const TIME = new RegExp(`^${CLOCK}$`, 'i');
const TIME_AT_END = new RegExp(String.raw`(?:T|,?\s+(?:at\s)?)${CLOCK}${ZONE}$`, 'i');

/** What any date ends with. It spares other text the rest. */
const DATE_END = /(?:\d\.?|[\d\s][ap]\.?\s?m\.?|Z|UTC|GMT|BC|[일日])$/i;
const NUMERIC = /^(\d{1,4})([-/.]) ?(\d{1,2})\2 ?(\d{1,4})\.?$/;
const EASTERN = /^(\d{4}) ?[年년] ?(\d{1,2}) ?[月월] ?(\d{1,2}) ?[日일]$/;
const WEEKDAY = String.raw`(?:[\p{L}-]+\.?,?\s)?`;
const DAY_THEN_NAME = new RegExp(
  String.raw`^${WEEKDAY}(?<day>\d{1,2})(?:st|nd|rd|th|er|\.)?[-\s/]?(?:de\s)?(?<month>\p{L}{3,})\.?,?[-\s/]?(?:de\s)?(?<year>\d{4}|\d\d)$`,
  'u',
);
const NAME_THEN_DAY = new RegExp(
  String.raw`^${WEEKDAY}(?<month>\p{L}{3,})\.?[-\s/](?<day>\d{1,2})(?:st|nd|rd|th)?,?[-\s/](?<year>\d{4}|\d\d)$`,
  'u',
);
const YEAR_THEN_NAME = /^(?<year>\d{4})[-\s/](?<month>\p{L}{3,})\.?[-\s/](?<day>\d{1,2})$/u;

/** What the tools of databases and systems print, and how it is commonly spelled. */
const RESPELLINGS: [RegExp, string][] = [
  // Oracle's 13-APR-26 02.05.09 PM, and Db2's 2026-04-13-14.05.09.
  [/(?<=\d)[ -](\d\d?)\.(\d\d)\.(\d\d)(?!\d)/, ' $1:$2:$3'],
  // SQL Server's Apr  3 2026  2:05:09:123PM.
  [/^(\p{L}{3}) (?= \d )/u, '$1'],
  [/(?<=:\d\d:\d\d):(?=\d{3}[AP]M$)/, '.'],
  // SAS's 13APR2026:14:05:09.
  [/^(\d\d\p{L}{3}\d{4}):/u, '$1 '],
  // The basic form of ISO 8601.
  [/^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)/, '$1-$2-$3 $4:$5:$6'],
  // Unix's Mon Apr 13 14:05:09 UTC 2026.
  [/^\p{L}{3} (\p{L}{3}) +(\d\d?) (\d\d:\S+(?: UTC| GMT)?) (\d{4})$/u, '$1 $2 $4 $3'],
];
/** Each of those has a time. It spares other text the rest. */
const ANY_TIME = /\d(?::\d\d|\.\d\d\.\d\d|T\d{6})/;

/** No month's name in one of these, or its first three letters, is another month's in another. */
const LANGUAGES = ['en', 'de', 'fr', 'es', 'it', 'pt', 'nl', 'sv', 'da', 'nb'];
let months: Map<string, number> | undefined;

function monthNamed(name: string): number | undefined {
  months ??= new Map([
    ['sep', 9],
    ['mrz', 3],
    ...LANGUAGES.flatMap((language) =>
      (['long', 'short'] as const).flatMap((month) => {
        const names = new Intl.DateTimeFormat(language, { month, timeZone: 'UTC' });
        return Array.from({ length: 12 }, (_, index): [string, number] => [
          names.format(Date.UTC(2001, index)).toLowerCase().replace('.', ''),
          index + 1,
        ]);
      }),
    ),
  ]);
  return months.get(name.toLowerCase());
}

function nanosOf({
  hour,
  minute,
  second = '0',
  fraction = '',
  half,
}: Partial<Record<string, string>>): number {
  let hours = Number(hour);
  if (half) hours = hours > 12 ? NaN : (hours % 12) + (half.toLowerCase() === 'p' ? 12 : 0);
  const seconds = hours * 3600 + Number(minute) * 60 + Number(second);
  return hours < 24 ? seconds * 1e9 + Number(fraction.padEnd(9, '0')) : NaN;
}

/** Nanoseconds since midnight. */
export function readTimeOfDay(text: string): number | undefined {
  const nanos = nanosOf(TIME.exec(text.trim())?.groups ?? {});
  return Number.isNaN(nanos) ? undefined : nanos;
}

export interface WrittenDate {
  /** Set when the spelling leaves no doubt. */
  certain?: Moment;
  /** Otherwise, the day that it is under each order that makes it one. */
  orders?: Partial<Record<DateOrder, Moment>>;
  /** It is written with dots, which nobody uses with the month first. */
  dotted?: boolean;
  shortYear?: boolean;
  /** It may be an ISO date without its century, or can be nothing else. */
  yearFirst?: boolean;
  hasTime: boolean;
  zoned: boolean;
}

export function readDate(written: string, centuryStart: number): WrittenDate | undefined {
  if (written.length < 6 || written.length > 70) return undefined;
  const text = written.trim();
  if (!DATE_END.test(text.slice(-6))) return undefined;
  const date = readCommonDate(text, centuryStart);
  if (date || !ANY_TIME.test(text)) return date;
  const common = RESPELLINGS.reduce((so, [from, to]) => so.replace(from, to), text);
  return common === text ? undefined : readCommonDate(common, centuryStart);
}

function readCommonDate(text: string, centuryStart: number): WrittenDate | undefined {
  const iso = parseMoment(text);
  if (iso) return { certain: iso, hasTime: text.includes(':'), zoned: iso.offset !== null };

  const time = text.includes(':') ? TIME_AT_END.exec(text) : null;
  const nanos = time?.groups ? nanosOf(time.groups) : 0;
  if (Number.isNaN(nanos)) return undefined;
  const zone = time?.groups?.offset ?? (time?.groups?.utc && 'Z');
  const [hasTime, zoned] = [time !== null, zone !== undefined];
  const moment = (year = '', month: string | number = 0, day = ''): Moment | undefined => {
    if ((year.length !== 2 && year.length !== 4) || day.length > 2) return undefined;
    const full = year.length === 4 ? +year : centuryStart + ((+year - (centuryStart % 100) + 100) % 100);
    const made = { year: full, month: +month, day: +day, nanos, offset: zone ? parseOffset(zone) : null };
    return made.month <= 12 && isRealDay(made) ? made : undefined;
  };

  const day = text.slice(0, time?.index);
  const [, first = '', separator, second, third = ''] = NUMERIC.exec(day) ?? [];
  if (separator !== undefined && first.length <= 2) {
    const orders = {
      DMY: moment(third, second, first),
      MDY: moment(third, first, second),
      YMD: moment(first, second, third),
    };
    const readable = orders.DMY ?? orders.MDY ?? orders.YMD;
    const yearFirst = orders.YMD !== undefined && (separator === '-' ? first !== third : +first > 31);
    return (
      readable && {
        hasTime,
        zoned,
        orders,
        dotted: separator === '.',
        shortYear: third.length < 4,
        yearFirst,
      }
    );
  }
  const [, ...eastern] = EASTERN.exec(day) ?? [];
  const named = (DAY_THEN_NAME.exec(day) ?? NAME_THEN_DAY.exec(day) ?? YEAR_THEN_NAME.exec(day))?.groups;
  const certain = named
    ? moment(named.year, monthNamed(named.month ?? ''), named.day)
    : moment(...(separator === undefined ? eastern : [first, second, third]));
  return certain && { hasTime, zoned, certain, shortYear: named?.year?.length === 2 };
}

const LAST_SERIAL = 2_958_465;
/** The serial number of 1970-01-01. */
const EPOCHS = { '1900': 25_569, '1904': 24_107 } as const;

/** 15 October 1582. LibreOffice shows earlier days by the Julian calendar. */
const GREGORIAN_SERIAL = -115_858;

export type DateSystem = keyof typeof EPOCHS;

/** A count of days as nanoseconds. Its digits hold milliseconds at best, and seconds when there are few. */
export function serialNanos(serial: string): bigint {
  const grain = /\.\d{8}|e/i.test(serial) ? 1000 : 1;
  return BigInt(Math.round(Number(serial) * 86_400 * grain)) * BigInt(1e9 / grain);
}

/**
 * The moment of a spreadsheet's serial number. Excel's 1900 system counts a 29 February 1900 that never was, and
 * neither of its systems goes back before its start. With `trueDays`, as in LibreOffice, every day is a real one.
 */
export function readSerial(serial: string, system: DateSystem, trueDays = false): Moment | undefined {
  const days = Math.floor(Number(serial));
  const early = !trueDays && system === '1900' && days <= 60;
  const first = trueDays ? GREGORIAN_SERIAL : 0;
  if (!(days >= first && days <= LAST_SERIAL) || (early && (days === 0 || days === 60))) return undefined;
  return momentAt(serialNanos(serial) - BigInt(EPOCHS[system] - (early ? 1 : 0)) * DAY, null);
}
