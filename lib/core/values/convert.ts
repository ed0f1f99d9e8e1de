import type { ColumnType } from '../table';
import { readDuration } from './clock';
import { formatDecimal } from './decimal';
import { formatJson, parseJson } from './json';
import {
  formatList,
  itemText,
  itemValue,
  jsonToList,
  type ListItem,
  listToJson,
  membersOf,
  parseList,
  setMembers,
} from './list';
import { formatClock, formatMoment, parseMoment } from './moment';
import { readBoolean, readNumber } from './number';
import { formatUuid, readUuid } from './spellings';
import { fits, isNull, type Present, text, type Value, valueTypeOf } from './value';
import { toInstant, toWallClock } from './zone';

/** One end of a conversion or comparison: a column's type and its connection's time zone. */
export interface Typed {
  type: ColumnType;
  zone: string;
}

/**
 * A value as another column would hold it. One that has no such form is returned
 * unchanged, so that the database refuses it in its own words.
 */
export function convertValue(value: Value, from: Typed, to: Typed): Value {
  if (isNull(value)) return value;
  const isStray = !fits(value, from.type) && from.type.epoch !== 'NONE';
  if (isStray && to.type.holdsAnyCell) return value;
  return isHeldAsItIs(value, from.type, to.type) ? value : (convert(value, from, to) ?? value);
}

const PLAIN_INTEGER = /^-?[1-9]\d{0,40}$/;
const PLAIN_TIMESTAMP = /^[1-9]\d{3}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d{0,8}[1-9])?$/;

/** The commonest values, which a conversion would only take apart and spell the same again. */
function isHeldAsItIs({ type, value }: Present, from: ColumnType, to: ColumnType): boolean {
  if (type !== valueTypeOf(to)) return false;
  if (type === 'Integer') return PLAIN_INTEGER.test(value);
  if (type === 'Timestamp') return PLAIN_TIMESTAMP.test(value);
  return type === 'Text' || (type === 'Decimal' && from.kind === 'decimal');
}

function convert(value: Present, from: Typed, to: Typed): Present | undefined {
  const as = (converted: string | undefined): Present | undefined =>
    converted === undefined ? undefined : { type: valueTypeOf(to.type), value: converted };

  switch (to.type.kind) {
    case 'integer':
      return toNumber(to.type.flag ? asTruth(value) : value, from.type, to.type);
    case 'decimal':
    case 'float':
      return toNumber(value, from.type, to.type);
    case 'boolean':
      return as(readBoolean(value)?.toString());
    case 'bits':
      return as(toBits(to.type.length === 1 ? asTruth(value) : value, to.type.length));
    case 'date':
    case 'timestamp': {
      const moment = parseMoment(value.value);
      if (!moment) return /^-?infinity$/.test(value.value) ? as(value.value) : undefined;
      const zoned = to.type.kind === 'timestamp' && to.type.zoned;
      return as(
        formatMoment(zoned ? toInstant(moment, from.zone) : toWallClock(moment, to.zone), to.type.kind),
      );
    }
    case 'time':
      return as(toTime(value, to.type.zoned));
    case 'uuid': {
      const hex = readUuid(value);
      return as(hex && formatUuid(hex));
    }
    case 'binary':
      if (value.type === 'Uuid') return as(Buffer.from(readUuid(value) ?? '', 'hex').toString('base64'));
      return value.type === 'Text' ? as(Buffer.from(value.value).toString('base64')) : undefined;
    case 'json':
      return as(toJson(value, from.type));
    case 'array':
      return as(
        from.type.kind === 'array'
          ? convertItems(value, { ...from, type: from.type.element }, { ...to, type: to.type.element })
          : toArray(value, to.type.element),
      );
    case 'set':
      return as(membersOf(value)?.join(','));
    case 'text':
      if (value.type === 'Uuid' && (to.type.length ?? Infinity) < value.value.length)
        return as(readUuid(value));
      return value.type === 'Bytes' ? toUtf8(value.value) : text(value.value);
    case 'interval':
    case 'network':
    case 'geometry':
    case 'opaque':
      return as(value.value);
    case 'dynamic':
      return undefined;
  }
}

/** For a column that stands for a boolean, text such as `Y` is one. */
function asTruth(value: Present): Present {
  const truth = value.type === 'Text' ? readBoolean(value) : undefined;
  return truth === undefined ? value : { type: 'Boolean', value: String(truth) };
}

function toNumber(value: Present, from: ColumnType, to: ColumnType): Present | undefined {
  const number = readNumber(value);
  if (number === undefined) return undefined;
  const type = valueTypeOf(to);
  if (typeof number === 'string') return { type, value: number };
  if (to.kind === 'float' && value.type === 'Float') return value;
  // An exact number keeps its own spelling, and with it its trailing zeros.
  const keepsSpelling = from.kind === 'decimal' && value.type === 'Decimal' && to.kind === 'decimal';
  return { type, value: keepsSpelling ? value.value : formatDecimal(number) };
}

function toBits(value: Present, length: number | null): string | undefined {
  if (value.type === 'Bits' && length === null) return value.value;
  if (value.type === 'Text') return /^[01]*$/.test(value.value) ? value.value : undefined;
  const number = readNumber(value);
  if (typeof number !== 'object' || number.negative || number.exponent < number.digits.length)
    return undefined;
  return BigInt(formatDecimal(number))
    .toString(2)
    .padStart(length ?? 0, '0');
}

function toTime(value: Present, zoned: boolean): string | undefined {
  const clock = readDuration(value.value);
  if (!clock) return undefined;
  if (zoned) return clock.offset === null ? `${value.value}+00` : value.value;
  const day = 86_400e9;
  const nanos = Number(clock.nanos);
  if (clock.offset !== null) return formatClock((nanos - clock.offset * 1e9 + day) % day);
  return value.type === 'Interval' ? (nanos < 0 ? '-' : '') + formatClock(Math.abs(nanos)) : value.value;
}

function toJson(value: Present, from: ColumnType): string | undefined {
  if (value.type === 'Set') return JSON.stringify(setMembers(value.value));
  if (from.kind !== 'array') return value.value;
  const list = parseList(value.value);
  return list && formatJson(listToJson(list.items, from.element));
}

function toArray(value: Present, element: ColumnType): string | undefined {
  if (value.type === 'Set') return formatList(setMembers(value.value));
  const json = parseJson(value.value);
  return Array.isArray(json) ? formatList(jsonToList(json, element)) : value.value;
}

function convertItems({ value }: Present, from: Typed, to: Typed): string | undefined {
  const list = valueTypeOf(from.type) === valueTypeOf(to.type) ? undefined : parseList(value);
  const convertItem = (item: ListItem): ListItem => {
    if (typeof item !== 'string') return item && item.map(convertItem);
    const converted = convert(itemValue(item, from.type), from, to);
    return converted ? itemText(converted) : item;
  };
  return list ? list.bounds + formatList(list.items.map(convertItem)) : value;
}

function toUtf8(base64: string): Present | undefined {
  const bytes = Buffer.from(base64, 'base64');
  const decoded = bytes.toString('utf8');
  return Buffer.from(decoded).equals(bytes) ? text(decoded) : undefined;
}
