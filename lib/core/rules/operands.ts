import { ungrouped } from '../typed-number';
import { formatDecimal, parseDecimal } from '../values/decimal';
import { isRealDay, parseMoment } from '../values/moment';
import { type Comparison, isEquality, type SkipReason } from './checks';
import { type DataType, isFreeText, isMoment, isNumeric } from './data-types';

/** Text that counts as a number: as many digits as every database compares exactly. */
export const NUMERAL = '[+-]?([0-9]{1,35}([.][0-9]{0,30})?|[.][0-9]{1,30})';

export const yesNoWords = { true: ['true', 't', 'yes', 'y', '1'], false: ['false', 'f', 'no', 'n', '0'] };

function readNumeral(text: string): string | undefined {
  const number = new RegExp(`^${NUMERAL}$`).test(text) ? parseDecimal(text) : undefined;
  return number && formatDecimal(number);
}

function readDate(text: string): string | undefined {
  const day = /^(?!0000)\d{4}-\d\d-\d\d$/.test(text) ? parseMoment(text) : undefined;
  return day && isRealDay(day) ? text : undefined;
}

function readTime(text: string): string | undefined {
  const [, hour, minute, second = '00', fraction = ''] =
    /^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(\.\d{1,6})?)?$/.exec(text) ?? [];
  return hour && `${hour.padStart(2, '0')}:${minute}:${second}${fraction.replace(/\.?0*$/, '')}`;
}

function readDateTime(text: string): string | undefined {
  const [, day = '', clock = '00:00'] = /^(.{10})(?:[T ](.+?)Z?)?$/.exec(text) ?? [];
  const time = readTime(clock);
  return readDate(day) && time && `${day} ${time}`;
}

/** The one spelling of a value of this type; undefined when the type could not hold it. */
export function normaliseValue(type: DataType, typed: string): string | undefined {
  const text = typed.trim();
  if (type === 'integer') return readNumeral(text)?.match(/^[^.]*$/)?.[0];
  if (isNumeric(type)) return readNumeral(text);
  if (type === 'date') return readDate(text);
  if (type === 'time') return readTime(text);
  if (type === 'date_time') return readDateTime(text);
  if (type !== 'yes_no') return typed;
  return Object.entries(yesNoWords).find(([, words]) => words.includes(text.toLowerCase()))?.[0];
}

export function exampleValue(type: DataType): string {
  if (isNumeric(type)) return type === 'integer' ? 'a whole number, such as 42' : 'a number, such as 19.99';
  if (type === 'date') return 'a date, such as 2026-01-31';
  if (type === 'time') return 'a time, such as 12:30';
  if (type === 'date_time') return 'a date and time, such as 2026-01-31 08:00';
  return type === 'yes_no' ? 'yes or no' : 'a number, a date or a time';
}

export interface Operand {
  /** What the cells are read as. */
  type: DataType;
  value: string;
}

/**
 * A comparison follows its column's type. When that no longer suits it, it keeps the type that it was
 * saved under. Text has no order, so there the value says whether numbers, dates or times are meant.
 */
export function readOperand(
  check: Comparison,
  parameter: string,
  columnType: DataType,
  savedAs: DataType | undefined,
): Operand | SkipReason {
  if (parameter.trim() === '') return 'missing_operand';
  const textual = isFreeText(columnType) || columnType === 'select';
  const candidates: (DataType | undefined)[] = textual
    ? [savedAs, columnType, 'decimal', 'date', 'time', 'date_time']
    : [columnType, savedAs];
  const usable = candidates
    .filter((type) => type !== undefined)
    .filter((type) =>
      isEquality(check)
        ? type !== 'multi_select' && type !== 'attachment'
        : isNumeric(type) || isMoment(type),
    );
  for (const type of usable) {
    const text = isNumeric(type) ? ungrouped(parameter, { fractions: type !== 'integer' }) : parameter;
    const value = normaliseValue(type, text);
    if (value !== undefined) return { type, value };
  }
  return usable.length === 0 ? 'unsupported_check' : 'operand_type_mismatch';
}
