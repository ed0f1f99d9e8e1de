/** How a column that holds them as text spells its booleans, UUIDs, dates and times. */
import { at } from '../at';
import { entryOf } from '../group-by';
import type { TypeKind } from '../table';
import { capitalize } from '../wording';
import { parseClock } from './clock';
import {
  formatClock,
  formatMoment,
  isRealDay,
  momentAt,
  parseMoment,
  parseOffset,
  SECOND,
  utcNanos,
} from './moment';
import { readBoolean } from './number';
import { formatUuid, readUuid } from './spellings';
import type { Present } from './value';
import { toInstant, toWallClock } from './zone';

/** Undefined for a value that has only one spelling, such as infinity. */
export type Spelling = (value: Present) => Present | undefined;

type Zones = { source: string; target: string };
type Usage<Form> = { form: Form; cells: Present[] };

/** The form that over half of the cells with any form have, unless few have one. A cell may have several. */
function usual<Form>(cells: Present[], formsOf: (cell: Present) => Form[]): Usage<Form> | undefined {
  const groups = new Map<string, Usage<Form>>();
  let known = 0;
  for (const cell of cells) {
    const forms = formsOf(cell);
    known += Math.min(1, forms.length);
    for (const form of forms)
      entryOf(groups, JSON.stringify(form), () => ({ form, cells: [] })).cells.push(cell);
  }
  const [best] = [...groups.values()].sort((a, b) => b.cells.length - a.cells.length);
  return best && best.cells.length * 2 > known && known * 3 >= cells.length ? best : undefined;
}

const TRUTH_WORDS = ['true false', 't f', '1 0', 'yes no', 'y n', 'on off'].flatMap((pair) => {
  const words = pair.split(' ');
  return [...new Set([pair, pair.toUpperCase(), words.map(capitalize).join(' ')])].map((one) =>
    one.split(' '),
  );
});

function booleanSpelling(cells: Present[]): Spelling | undefined {
  const { form } =
    usual(cells, ({ type, value }) =>
      TRUTH_WORDS.filter((words) => words.includes(value)).map((words) => ({ type, words })),
    ) ?? {};
  if (!form) return undefined;
  return (value) => {
    const truth = readBoolean(value);
    return truth === undefined ? undefined : { type: form.type, value: at(form.words, truth ? 0 : 1) };
  };
}

function uuidSpelling(cells: Present[]): Spelling | undefined {
  const { form } =
    usual(cells, (cell): { type: Present['type']; dashes: boolean; upper: boolean }[] => {
      const { type, value } = cell;
      if (readUuid(cell) === undefined) return [];
      if (type === 'Bytes') return [{ type, dashes: false, upper: false }];
      return [false, true]
        .filter((upper) => value === (upper ? value.toUpperCase() : value.toLowerCase()))
        .map((upper) => ({ type, dashes: value.includes('-'), upper }));
    }) ?? {};
  if (!form) return undefined;
  return (value) => {
    const hex = readUuid(value);
    if (hex === undefined) return undefined;
    if (form.type === 'Bytes') return { type: 'Bytes', value: Buffer.from(hex, 'hex').toString('base64') };
    const spelled = form.dashes ? formatUuid(hex) : hex;
    return { type: form.type, value: form.upper ? spelled.toUpperCase() : spelled };
  };
}

const PARTS = /^(\d{4}-\d\d-\d\d)?([ T]?)(\d\d:\d\d)?(:\d\d)?(?:\.(\d+))?( ?(?:Z|UTC|[+-][\d:]+))?$/;

function partsOf(text: string): Record<'day' | 'mark' | 'minute' | 'second' | 'fraction' | 'zone', string> {
  const [, day = '', mark = '', minute = '', second = '', fraction = '', zone = ''] = PARTS.exec(text) ?? [];
  return { day, mark, minute, second, fraction, zone };
}

/** Pads a fraction as the cells do. No digit is ever dropped. */
function fractionSpelling(cells: Present[]): (digits: string) => string {
  const fractions = cells.map(({ value }) => partsOf(value).fraction);
  const given = cells.filter((_, place) => fractions[place] !== '');
  const width = usual(given, ({ value }) => [partsOf(value).fraction.length]);
  const padded =
    width &&
    (fractions.some((one) => one.endsWith('0')) ||
      (width.form % 3 === 0 && width.cells.length === given.length));
  // Some writers leave out a fraction that is zero.
  const always = given.length === cells.length || fractions.some((one) => /^0+$/.test(one));
  return (digits) => {
    const shown = padded && (always || digits !== '') ? digits.padEnd(width.form, '0') : digits;
    return shown && `.${shown}`;
  };
}

function timeSpelling(cells: Present[], ofDay: boolean, zones: Zones): Spelling | undefined {
  const found = usual(cells, ({ type, value }) => {
    const { day, mark, minute, second, zone } = partsOf(value);
    if (ofDay ? minute === '' || day !== '' : day === '') return [];
    const anyZone = zone.replace(/[+-]/, '+').replace(/\d/g, '0');
    return [{ type, mark, minute: minute !== '', second: second !== '', zone: anyZone }];
  });
  if (!found) return undefined;
  const { form } = found;
  const fractionOf = fractionSpelling(found.cells);
  // Where offsets vary, any of them is at home.
  const zone = usual(found.cells, ({ value }) => [partsOf(value).zone])?.form ?? form.zone;

  const plainOf = ({ value }: Present): string | undefined => {
    if (ofDay) {
      const clock = zone === '' ? parseClock(value) : undefined;
      return clock?.offset === null && clock.nanos >= 0n ? formatClock(Number(clock.nanos)) : undefined;
    }
    const moment = parseMoment(value);
    if (!moment || !isRealDay(moment)) return undefined;
    if (zone === '') return formatMoment(toWallClock(moment, zones.target), 'timestamp');
    const local = utcNanos(toInstant(moment, zones.source)) + BigInt(parseOffset(zone.trim())) * SECOND;
    return formatMoment(momentAt(local, null), 'timestamp');
  };
  return (value) => {
    const { day, minute, second, fraction } = partsOf(plainOf(value) ?? '');
    if (minute === '') return undefined;
    const seconds = form.second || second !== ':00' || fraction ? second + fractionOf(fraction) : '';
    const bare = !form.minute && minute === '00:00' && seconds === '';
    const clock = form.minute ? minute + seconds : minute + second + fractionOf(fraction);
    return { type: form.type, value: bare ? day : `${day}${day && (form.mark || ' ')}${clock}${zone}` };
  };
}

const SPELLED_KINDS: TypeKind[] = ['boolean', 'uuid', 'date', 'timestamp', 'time'];

export function hasSpellings(kind: TypeKind): boolean {
  return SPELLED_KINDS.includes(kind);
}

/** Undefined when the cells have no spelling in common that is known. */
export function spellingOf(kind: TypeKind, cells: Present[], zones: Zones): Spelling | undefined {
  if (kind === 'boolean') return booleanSpelling(cells);
  return kind === 'uuid' ? uuidSpelling(cells) : timeSpelling(cells, kind === 'time', zones);
}
