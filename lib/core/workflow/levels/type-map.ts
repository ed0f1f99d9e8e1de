/** Which types stand for each other across databases, and when one is wider or narrower than another. */
import type { TypeKind } from '../../table';
import type { CheckResult, SchemaCheck } from '../results';
import { type DeclaredType, highestOf } from './declared-type';

/** Kinds, other than its own, that hold every value of a kind. */
const WIDER: Partial<Record<TypeKind, TypeKind[]>> = {
  boolean: ['integer'],
  date: ['timestamp'],
  time: ['interval'],
  uuid: ['text'],
  json: ['text'],
  network: ['text'],
  set: ['text', 'json'],
  array: ['json'],
};

/** What a database that does not enforce types keeps in a column of each kind. */
const KEPT_LOOSELY: Partial<Record<TypeKind, TypeKind[]>> = {
  text: ['date', 'time', 'timestamp', 'uuid', 'json'],
  integer: ['boolean'],
  float: ['decimal'],
};

function standsFor(a: DeclaredType, b: DeclaredType): boolean {
  switch (a.kind) {
    case 'integer':
      return b.kind === 'decimal';
    case 'boolean':
      return b.name === 'TINYINT' || (b.kind === 'bits' && b.length === 1);
    case 'uuid':
      return b.kind === 'text' ? b.length === 32 || b.length === 36 : b.kind === 'binary' && b.length === 16;
    case 'set':
      return b.kind === 'array' && b.element === 'text';
    default:
      return false;
  }
}

export function judgeType(source: DeclaredType, target: DeclaredType): CheckResult {
  if (source.written === target.written && source.kind === 'opaque') return 'SUCCESS';
  if (source.kind === target.kind) {
    if (source.kind === 'opaque' || (source.element ?? target.element) !== target.element) return 'FAILURE';
    return source.zoned === target.zoned ? 'SUCCESS' : 'WARNING';
  }
  if (standsFor(source, target) || standsFor(target, source)) return 'SUCCESS';
  const keeps = (a: DeclaredType, b: DeclaredType): boolean =>
    a.kind === 'dynamic' || (a.loose && !b.loose && (KEPT_LOOSELY[a.kind]?.includes(b.kind) ?? false));
  return WIDER[source.kind]?.includes(target.kind) || keeps(source, target) || keeps(target, source)
    ? 'WARNING'
    : 'FAILURE';
}

function bySize(source: number, target: number): CheckResult {
  return source === target ? 'SUCCESS' : target > source ? 'WARNING' : 'FAILURE';
}

function judgeLength(source: DeclaredType, target: DeclaredType, a: number, b: number): CheckResult {
  // An enum is as long as its longest label, and the large types of two databases stand for each other.
  const large = [source, target].every(({ name }) => name === 'TEXT' || name === 'BLOB');
  return target.name === 'ENUM' || (large && Math.max(a, b) === Infinity) ? 'SUCCESS' : bySize(a, b);
}

function judgePrecision(source: DeclaredType, target: DeclaredType, a: number, b: number): CheckResult {
  if (source.kind === 'float' || target.kind === 'float') {
    if (source.kind !== target.kind) return 'WARNING';
    return source.loose !== target.loose && source.name === target.name ? 'SUCCESS' : bySize(a, b);
  }
  // Digits before the point are what a value needs; those after it are the scale's business.
  const whole = (digits: number, { scale = 0 }: DeclaredType): number =>
    digits === Infinity ? digits : digits - scale;
  const [had, has] = [whole(a, source), whole(b, target)];
  if (target.kind !== 'integer') return has < had ? 'FAILURE' : a === b ? 'SUCCESS' : 'WARNING';
  const highest = source.kind === 'integer' ? highestOf(source) : 10 ** had - 1;
  const result = target.unsigned && !source.unsigned ? 'FAILURE' : bySize(highest, highestOf(target));
  // Whatever its name, such a column holds 64 bits.
  return result === 'FAILURE' && target.loose && !source.loose && highest <= 2 ** 63 ? 'SUCCESS' : result;
}

/** Databases differ in the digits that they keep by default, so only a stated number that is not kept fails. */
function judgeFraction(source: DeclaredType, _: DeclaredType, a: number, b: number): CheckResult {
  return b >= a ? 'SUCCESS' : source.numbers.length > 0 ? 'FAILURE' : 'WARNING';
}

const SIZES = [
  ['CHARACTER_MAXIMUM_LENGTH', 'length', judgeLength],
  ['NUMERIC_PRECISION', 'precision', judgePrecision],
  ['NUMERIC_SCALE', 'scale', (_: DeclaredType, __: DeclaredType, a: number, b: number) => bySize(a, b)],
  ['DATETIME_PRECISION', 'fraction', judgeFraction],
] as const;

export type TypeCheck = Omit<SchemaCheck, 'column'>;

/** A size that only one of the types has is reported when `thorough`, as a warning. */
export function judgeSizes(source: DeclaredType, target: DeclaredType, thorough: boolean): TypeCheck[] {
  const shown = (size: number | undefined): string | null =>
    size === undefined ? null : size === Infinity ? 'unlimited' : String(size);
  return SIZES.flatMap(([criterion, size, judge]): TypeCheck[] => {
    const [a, b] = [source[size], target[size]];
    const check = { criterion, source: shown(a), target: shown(b) };
    if (a === undefined || b === undefined)
      return thorough && a !== b ? [{ ...check, result: 'WARNING', detail: 'Only one type has this.' }] : [];
    const result = judge(source, target, a, b);
    const detail =
      result === 'SUCCESS' ? null : `The target is ${result === 'FAILURE' || b < a ? 'narrower' : 'wider'}.`;
    return [{ ...check, result, detail }];
  });
}
