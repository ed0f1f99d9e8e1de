import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseInterval, readDuration } from '@/lib/core/values/clock';
import { compileDatePattern } from '@/lib/core/values/date-pattern';
import { formatMoment, momentAt, parseMoment, utcNanos, wallNanos } from '@/lib/core/values/moment';
import { isTimeZone, toInstant, toWallClock } from '@/lib/core/values/zone';

fc.configureGlobal({ seed: 1, numRuns: 500 });

const dates = (min, max) => fc.date({ min: new Date(min), max: new Date(max), noInvalidDate: true });
const momentOf = (date) => parseMoment(date.toISOString());
const print = (moment) => formatMoment(moment, 'timestamp');

describe('a moment', () => {
  it('agrees with the built-in calendar', () => {
    fc.assert(
      fc.property(
        dates('0000-01-01', '9999-12-31'),
        (date) => utcNanos(momentOf(date)) === BigInt(date.getTime()) * 1_000_000n,
      ),
    );
  });

  it('reads back as printed, from before the era to far years', () => {
    const nanos = fc.bigInt({ min: -2n * 10n ** 20n, max: 9n * 10n ** 21n });
    fc.assert(
      fc.property(nanos, fc.option(fc.integer({ min: -50_400, max: 50_400 })), (wall, offset) => {
        const read = parseMoment(print(momentAt(wall, offset)));
        expect([wallNanos(read), read.offset]).toEqual([wall, offset]);
      }),
    );
  });

  it('on a day that does not exist is on no other day', () => {
    const days = [
      '0000-00-00',
      '2024-02-29',
      '2024-02-30',
      '2024-03-00',
      '2024-03-01',
      '2024-00-01',
      '2023-12-01',
    ];
    expect(new Set(days.map((day) => wallNanos(parseMoment(day)))).size).toBe(days.length);
  });

  it.each(['31/12/2026', '2026-13-01', '2026-01-01 24:00', '2026-01-01 10:60', '2026-01-01x', ''])(
    'is not read from "%s"',
    (spelling) => {
      expect(parseMoment(spelling)).toBeUndefined();
    },
  );
});

describe('a time zone', () => {
  it.each(['America/New_York', 'Australia/Lord_Howe', 'Asia/Kathmandu', 'Pacific/Apia'])(
    'such as %s shows the wall clock that Intl does, and leads back',
    (timeZone) => {
      const format = new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'medium' });
      fc.assert(
        fc.property(dates('1900-01-01', '2100-01-01'), (date) => {
          const wall = toWallClock(momentOf(date), timeZone);
          expect(print(wall).slice(0, 19)).toBe(format.format(date));
          expect(toWallClock(toInstant(wall, timeZone), timeZone)).toEqual(wall);
        }),
      );
    },
  );

  it.each([
    ['in a gap', 'America/New_York', '2024-03-10 02:30', '2024-03-10 07:30:00+00'],
    ['that occurs twice', 'America/New_York', '2024-11-03 01:30', '2024-11-03 06:30:00+00'],
    ['just before a change', 'Europe/Berlin', '2024-10-27 01:59', '2024-10-26 23:59:00+00'],
    ['at a fixed offset', '-03:30', '2024-12-31 23:00', '2025-01-01 02:30:00+00'],
  ])('places a wall clock %s', (_, zone, wall, instant) => {
    expect(print(toInstant(parseMoment(wall), zone))).toBe(instant);
  });

  it('must exist', () => {
    expect(['Europe/Paris', '+05:45', 'Mars/Olympus', ''].map(isTimeZone)).toEqual([
      true,
      true,
      false,
      false,
    ]);
  });
});

describe('an interval', () => {
  it('keeps months, days and time apart', () => {
    expect(parseInterval('-1 years -2 mons +3 days -00:00:00.5')).toEqual({
      months: -14,
      days: 3,
      nanos: -500_000_000n,
    });
  });

  it('has a length only when it has no months', () => {
    expect(readDuration('1 day 01:00:00')).toEqual(readDuration('25:00:00'));
    expect(readDuration('1 mon')).toBeUndefined();
  });
});

describe('a date pattern', () => {
  it.each([
    "yyyy-MM-dd'T'HH:mm:ss.SSSXXX",
    'EEE, d MMMM yyyy h:mm:ss.SSS a Z',
    'yyyyMMddHHmmssSSSX',
    "dd.MMM.uuuu (H 'o''clock') m s SSS X",
  ])('such as %s reads what it writes', (pattern) => {
    const { format, parse } = compileDatePattern(pattern);
    fc.assert(
      fc.property(dates('0001-01-01', '9999-12-31'), fc.constantFrom(0, 3600, -12_600), (date, offset) => {
        const moment = { ...momentOf(date), offset };
        expect(parse(format(moment))).toEqual(moment);
      }),
    );
  });

  it('names weekdays, months and the half of the day', () => {
    expect(compileDatePattern('EEEE d MMM yy hh a').format(parseMoment('1969-07-20 00:17'))).toBe(
      'Sunday 20 Jul 69 12 AM',
    );
  });

  it.each(['30/02/2024', '01/13/2024', '1/1/2024', '01/01/2024 '])(
    'dd/MM/yyyy does not read "%s"',
    (spelling) => {
      expect(compileDatePattern('dd/MM/yyyy').parse(spelling)).toBeUndefined();
    },
  );

  it('is refused with its fault named', () => {
    expect(() => compileDatePattern('yyyy-QQ')).toThrow('"Q"');
    expect(() => compileDatePattern("yyyy 'at")).toThrow('never closed');
  });
});
