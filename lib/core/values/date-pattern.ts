import { daysSinceEpoch, formatClock, isRealDay, type Moment, pad, parseOffset } from './moment';

const MONTHS = 'January February March April May June July August September October November December'.split(
  ' ',
);
const WEEKDAYS = 'Thursday Friday Saturday Sunday Monday Tuesday Wednesday'.split(' ');
const LETTERS = 'yuMdEHhmsSaXZ';

type Part = { literal: string } | { letter: string; width: number };

/** A Java-style date pattern, such as `dd/MM/yyyy` or `yyyy-MM-dd'T'HH:mm:ss.SSS`. */
export interface DatePattern {
  hasTime: boolean;
  hasOffset: boolean;
  format(moment: Moment): string;
  parse(text: string): Moment | undefined;
}

/** Throws an error that names the fault when the pattern is not valid. */
export function compileDatePattern(pattern: string): DatePattern {
  const parts = [...pattern.matchAll(/'((?:[^']|'')*)'|([a-zA-Z])\2*|[^]/g)].map(
    ([token, quoted, letter]): Part => {
      if (token === "'") throw new Error('has a quote that is never closed');
      if (quoted !== undefined) return { literal: quoted === '' ? "'" : quoted.replaceAll("''", "'") };
      if (letter === undefined) return { literal: token };
      if (!LETTERS.includes(letter)) {
        throw new Error(
          `has the letter "${letter}"; use ${[...LETTERS].join(' ')}, or put text in single quotes`,
        );
      }
      return { letter, width: token.length };
    },
  );
  const fields = parts.filter((part) => 'letter' in part);
  const reader = new RegExp(`^${parts.map(expressionOf).join('')}$`, 'i');
  return {
    hasTime: fields.some(({ letter }) => 'HhmsS'.includes(letter)),
    hasOffset: fields.some(({ letter }) => 'XZ'.includes(letter)),
    format: (moment) =>
      parts
        .map((part) => ('literal' in part ? part.literal : formatField(part.letter, part.width, moment)))
        .join(''),
    parse(text) {
      const match = reader.exec(text);
      return match
        ? assemble(new Map(fields.map(({ letter }, index) => [letter, match[index + 1] ?? ''])))
        : undefined;
    },
  };
}

function formatField(letter: string, width: number, moment: Moment): string {
  const seconds = Math.floor(moment.nanos / 1e9);
  const hour = Math.floor(seconds / 3600);
  const named = (name = ''): string => (width > 3 ? name : name.slice(0, 3));
  if (letter === 'y' || letter === 'u') return pad(width === 2 ? moment.year % 100 : moment.year, width);
  if (letter === 'M' && width > 2) return named(MONTHS[moment.month - 1]);
  if (letter === 'E') return named(WEEKDAYS[((daysSinceEpoch(moment) % 7) + 7) % 7]);
  if (letter === 'S') return pad(moment.nanos % 1e9, 9).slice(0, width);
  if (letter === 'a') return hour < 12 ? 'AM' : 'PM';
  const [m, s] = [Math.floor(seconds / 60) % 60, seconds % 60];
  const number = { M: moment.month, d: moment.day, H: hour, h: hour % 12 || 12, m, s }[letter];
  if (number !== undefined) return pad(number, width);

  const offset = moment.offset ?? 0;
  if (letter === 'X' && offset === 0) return 'Z';
  const clock = (offset < 0 ? '-' : '+') + formatClock(Math.abs(offset) * 1e9).slice(0, 5);
  if (letter === 'X' && width > 2) return clock;
  return clock.replace(letter === 'X' && width === 1 ? /:00$|:/ : ':', '');
}

function expressionOf(part: Part): string {
  if ('literal' in part) return part.literal.replace(/[^\w\s]/g, '\\$&');
  const { letter, width } = part;
  if (letter === 'a') return '(AM|PM)';
  if (letter === 'E' || (letter === 'M' && width > 2)) return '([a-z]{3,9})';
  if (letter === 'X' || letter === 'Z') return '(Z|[+-]\\d\\d(?::?\\d\\d)?)';
  if (letter === 'y' || letter === 'u') return width === 2 ? '(\\d\\d)' : '(\\d{4})';
  return width === 1 && letter !== 'S' ? '(\\d\\d?)' : `(\\d{${width}})`;
}

function assemble(found: Map<string, string>): Moment | undefined {
  const number = (letter: string, absent = 0): number => Number(found.get(letter) ?? absent);
  const year = found.get('y') ?? found.get('u') ?? '1970';
  const month = (found.get('M') ?? '1').toLowerCase();
  const named = MONTHS.findIndex((name) =>
    [name, name.slice(0, 3)].some((form) => form.toLowerCase() === month),
  );
  const afternoon = found.get('a')?.toUpperCase() === 'PM' ? 12 : 0;
  const hour = found.has('h') ? (number('h') % 12) + afternoon : number('H');
  const zone = found.get('X') ?? found.get('Z');
  const moment: Moment = {
    year: year.length === 2 ? 2000 + Number(year) : Number(year),
    month: named >= 0 ? named + 1 : Number(month),
    day: number('d', 1),
    nanos:
      (hour * 3600 + number('m') * 60 + number('s')) * 1e9 +
      Number((found.get('S') ?? '').padEnd(9, '0').slice(0, 9)),
    offset: zone === undefined ? null : parseOffset(zone.toUpperCase()),
  };
  const inRange =
    moment.month <= 12 && hour < 24 && number('h') <= 12 && number('m') < 60 && number('s') < 60;
  return inRange && isRealDay(moment) ? moment : undefined;
}
