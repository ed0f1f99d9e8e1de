/** Checks a filter without the driver, so that a request can be refused before anything is started. */
import { formatJson, type Json, parseJson } from '../../core/values/json';
import { type Lexis, SqlTextError } from '../../core/sql/tokens';
import { isRealDay, parseMoment } from '../../core/values/moment';

const MOST_DEPTH = 80;
const JAVASCRIPT = ['$where', '$function', '$accumulator', '$code'];
const DECIMAL = /^(?:-?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|-?Infinity|NaN)$/;

type Test = (operand: Json) => boolean;

const anything: Test = () => true;
const isText: Test = (operand) => typeof operand === 'string';
const matches =
  (pattern: RegExp): Test =>
  (operand) =>
    typeof operand === 'string' && pattern.test(operand);
const isWhole =
  (bits: number): Test =>
  (operand) =>
    typeof operand === 'string' &&
    /^-?\d+$/.test(operand) &&
    BigInt.asIntN(bits, BigInt(operand)) === BigInt(operand);
const has =
  (...names: string[]): Test =>
  (operand) =>
    operand instanceof Map && names.every((name) => operand.has(name));

function isDate(operand: Json): boolean {
  if (operand instanceof Map) return isWhole(64)(operand.get('$numberLong') ?? null);
  if (typeof operand !== 'string') return isWhole(64)(formatJson(operand));
  const moment = parseMoment(operand);
  return moment !== undefined && isRealDay(moment);
}

/** How Extended JSON spells the values that JSON lacks, with what each must hold. */
export const WRAPPERS = new Map<string, Test>([
  ['$oid', matches(/^[0-9a-f]{24}$/i)],
  ['$date', isDate],
  ['$numberInt', isWhole(32)],
  ['$numberLong', isWhole(64)],
  ['$numberDouble', matches(DECIMAL)],
  ['$numberDecimal', matches(DECIMAL)],
  ['$uuid', matches(/^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i)],
  ['$binary', has('base64', 'subType')],
  ['$regularExpression', has('pattern', 'options')],
  ['$timestamp', has('t', 'i')],
  ['$minKey', anything],
  ['$maxKey', anything],
]);

/** What may be asked of one field. */
const OPERATORS = new Map<string, Test>([
  ...'$eq $ne $gt $gte $lt $lte $exists $type $size $bitsAllSet $bitsAnySet $bitsAllClear $bitsAnyClear'
    .split(' ')
    .map((name) => [name, anything] as const),
  ...['$in', '$nin', '$all', '$mod'].map((name) => [name, Array.isArray] as const),
  ...['$not', '$elemMatch', '$geoWithin', '$geoIntersects'].map((name) => [name, has()] as const),
  ['$regex', (operand) => isText(operand) || has('$regularExpression')(operand)],
  ['$options', matches(/^[imxsu]*$/)],
]);

function checkValues(json: Json, depth: number): void {
  if (depth > MOST_DEPTH) throw new SqlTextError(`is nested more than ${MOST_DEPTH} levels deep`);
  if (Array.isArray(json)) for (const item of json) checkValues(item, depth + 1);
  if (!(json instanceof Map)) return;
  for (const [name, operand] of json) {
    if (name.includes('\0')) throw new SqlTextError('has a NUL character in a name');
    if (JAVASCRIPT.includes(name))
      throw new SqlTextError(`uses ${name}, but no JavaScript is run on the server`);
    const test = WRAPPERS.get(name);
    if (test && (json.size > 1 || !test(operand)))
      throw new SqlTextError(`has a ${name} that is not valid Extended JSON`);
    checkValues(operand, depth + 1);
  }
}

function checkCondition(path: string, condition: Json): void {
  if (!(condition instanceof Map)) return;
  const [first = ''] = condition.keys();
  if (!first.startsWith('$') || WRAPPERS.has(first) || first === '$ref') return;
  for (const [name, operand] of condition) {
    const test = OPERATORS.get(name);
    if (!test) throw new SqlTextError(`has the unknown operator "${name}" on "${path}"`);
    if (!test(operand)) throw new SqlTextError(`gives ${name} on "${path}" the wrong kind of value`);
    if (name === '$not') checkCondition(path, operand);
  }
}

/** Undefined stands for any field. */
function pathsOf(filter: Map<string, Json>): (string | undefined)[] {
  return [...filter].flatMap(([name, operand]) => {
    if (['$and', '$or', '$nor'].includes(name)) {
      if (Array.isArray(operand) && operand.length > 0 && operand.every((part) => part instanceof Map))
        return operand.flatMap(pathsOf);
      throw new SqlTextError(`must give ${name} an array of one or more filters`);
    }
    if (['$expr', '$jsonSchema', '$text'].includes(name)) return [undefined];
    if (name === '$comment') return [];
    if (name.startsWith('$')) throw new SqlTextError(`has the unknown operator "${name}"`);
    checkCondition(name, operand);
    return [name];
  });
}

export function readFilter(text: string): string[] | undefined {
  const filter = parseJson(text);
  if (!(filter instanceof Map)) {
    throw new SqlTextError(
      'must be a JSON object, such as {"status": "PAID"}, since MongoDB takes a filter in place of SQL',
    );
  }
  checkValues(filter, 0);
  const paths = pathsOf(filter);
  return paths.every((path) => path !== undefined) ? paths : undefined;
}

export const lexis: Lexis = {
  nameQuotes: {},
  stringQuotes: '"',
  backslashes: 'always',
  dollarQuotes: false,
  readFilter,
};
