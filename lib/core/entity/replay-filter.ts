import { RE2JS } from 're2js';
import { invalidField, messageOf } from '../errors';
import type { Column, ColumnType } from '../table';
import { parseClock } from '../values/clock';
import { compareDecimals, parseDecimal } from '../values/decimal';
import { parseMoment, utcNanos } from '../values/moment';
import { readBoolean, readNumber } from '../values/number';
import { readUuid } from '../values/spellings';
import { isNull, type Present, text, typeOfValue, type Value } from '../values/value';
import { toInstant } from '../values/zone';
import { type FilterClause, operandsOf } from './filter';

/** A cell against an operand: negative, zero or positive, or NaN when they have no order. */
type Ordering = (value: Present) => number;

/** As in SQL, a NULL cell meets no clause but `IsNull`. A refusal `quotes` the operand only for one who may see it. */
export function compileClause(
  clause: FilterClause,
  column: Column,
  zone: string,
  quotes = false,
): (value: Value) => boolean {
  if (operandsOf(clause.operation) === 'none')
    return (value) => isNull(value) === (clause.operation === 'IsNull');
  const test = compileTest(clause, column, zone, quotes);
  return (value) => !isNull(value) && test(value);
}

function compileTest(
  { operation, value }: FilterClause,
  column: Column,
  zone: string,
  quotes: boolean,
): (value: Present) => boolean {
  const operand = String(value);
  const refuse = (why: string): never => {
    throw invalidField('filter', `The filter on "${column.name}" cannot be applied: ${why}.`);
  };
  const ordering = (against: string): Ordering =>
    orderingOf(against, column.type, zone) ??
    refuse(
      `${quotes ? `"${against}"` : 'what it compares with'} is not a value of its type, ${column.nativeType}`,
    );
  const ordered = (holds: (order: number) => boolean): ((cell: Present) => boolean) => {
    const order = ordering(operand);
    return (cell) => holds(order(cell));
  };

  switch (operation) {
    case 'Equal':
      return ordered((order) => order === 0);
    case 'NotEqual':
      return ordered((order) => order !== 0);
    case 'Greater':
    case 'GreaterThan':
    case 'After':
      return ordered((order) => order > 0);
    case 'GreaterEqual':
    case 'GreaterThanOrEqual':
      return ordered((order) => order >= 0);
    case 'Less':
    case 'LessThan':
    case 'Before':
      return ordered((order) => order < 0);
    case 'LessEqual':
    case 'LessThanOrEqual':
      return ordered((order) => order <= 0);
    case 'Contains':
    case 'NotContains':
      return (cell) => cell.value.includes(operand) === (operation === 'Contains');
    case 'StartsWith':
      return (cell) => cell.value.startsWith(operand);
    case 'EndsWith':
      return (cell) => cell.value.endsWith(operand);
    case 'Regex':
      try {
        const pattern = RE2JS.compile(operand);
        return (cell) => pattern.matcher(cell.value).find();
      } catch (error) {
        return refuse(quotes ? messageOf(error) : 'its pattern is not in RE2 syntax');
      }
    default: {
      const orderings = membersOf(value).map(ordering);
      return (cell) => orderings.some((order) => order(cell) === 0) === (operation === 'In');
    }
  }
}

/** The operands of `In` and `NotIn`: a list, or one text with commas between them. */
export function membersOf(value: FilterClause['value']): string[] {
  if (Array.isArray(value)) return value.map(String);
  return String(value)
    .split(',')
    .map((member) => member.trim());
}

function orderingOf(operand: string, type: ColumnType, zone: string): Ordering | undefined {
  switch (type.kind) {
    case 'integer':
    case 'decimal':
    case 'float':
    case 'boolean':
    case 'bits': {
      const truth = readBoolean(text(operand));
      const number = parseDecimal(truth === undefined ? operand : String(Number(truth)));
      if (!number) return undefined;
      return (cell) => {
        const read = readNumber(cell);
        return typeof read === 'object' ? compareDecimals(read, number) : Number(read);
      };
    }
    case 'date':
    case 'timestamp':
      return byNanos(operand, (value) => {
        const moment = parseMoment(value);
        if (moment) return moment.month === 0 ? -(10n ** 30n) : utcNanos(toInstant(moment, zone));
        return value === 'infinity' ? 10n ** 30n : value === '-infinity' ? -(10n ** 30n) : undefined;
      });
    case 'time':
      return byNanos(operand, (value) => parseClock(value)?.nanos);
    case 'uuid': {
      const hex = readUuid(text(operand));
      return hex === undefined ? undefined : (cell) => compareText(readUuid(cell) ?? '', hex);
    }
    case 'dynamic':
      return (cell) => orderingOf(operand, typeOfValue(cell), zone)?.(cell) ?? NaN;
    default:
      return (cell) => compareText(cell.value, operand);
  }
}

function byNanos(operand: string, read: (value: string) => bigint | undefined): Ordering | undefined {
  const bound = read(operand);
  if (bound === undefined) return undefined;
  return (cell) => {
    const nanos = read(cell.value);
    return nanos === undefined ? NaN : Number(nanos - bound);
  };
}

function compareText(a: string, b: string): number {
  return a === b ? 0 : Buffer.compare(Buffer.from(a), Buffer.from(b));
}
