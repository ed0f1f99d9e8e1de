/** Between stored values and JSON text. What JSON lacks is spelled as in Extended JSON. */
import { BSON } from 'mongodb';
import { formatJson, type Json } from '../../core/values/json';
import { parseMoment, utcNanos } from '../../core/values/moment';
import { isNonFinite } from '../../core/values/number';
import { dateAt, type Element, elementsOf, isNullType, nodeOf, NUMBER_TYPES } from './elements';
import { WRAPPERS } from './filter';
import { firstNumber, numberText, plainNumber } from './numbers';

export const NANOS_PER_MILLI = 1_000_000n;
/** The years 0 to 9999. */
const ISO_MILLIS = [-62_167_219_200_000n, 253_402_300_799_999n] as const;

/** Equal numbers are spelled alike, whatever their types. */
export function jsonOf(element: Element): string {
  const { type, bytes, start } = element;
  if (type === 'array') return `[${elementsOf(bytes, start).map(jsonOf).join(',')}]`;
  if (type === 'object') {
    const members = elementsOf(bytes, start).map(
      (member) => `${JSON.stringify(member.name)}:${jsonOf(member)}`,
    );
    return `{${members.join(',')}}`;
  }
  if (isNullType(type)) return 'null';
  if (NUMBER_TYPES.includes(type)) {
    const text = numberText(element);
    return isNonFinite(text) ? `{"$numberDouble":"${text}"}` : plainNumber(text);
  }
  if (type === 'date') {
    const millis = bytes.readBigInt64LE(start);
    const iso = millis >= ISO_MILLIS[0] && millis <= ISO_MILLIS[1];
    return `{"$date":${iso ? `"${new Date(Number(millis)).toISOString()}"` : `{"$numberLong":"${millis}"}`}}`;
  }
  const node = nodeOf(element);
  return type === 'string' ? JSON.stringify(node) : BSON.EJSON.stringify(node, { relaxed: false });
}

function unwrap(name: string, wrapper: Map<string, Json>): unknown {
  const operand = wrapper.get(name) ?? null;
  if (name !== '$date') return BSON.EJSON.parse(formatJson(wrapper), { relaxed: false });
  const moment = typeof operand === 'string' ? parseMoment(operand) : undefined;
  if (moment) return dateAt(utcNanos(moment) / NANOS_PER_MILLI);
  return dateAt(BigInt(formatJson(operand).replace(/[^\d-]/g, '')));
}

/** Without `extended`, a member such as `$date` is a member like any other. */
export function nodeFrom(json: Json, extended: boolean): unknown {
  if (Array.isArray(json)) return json.map((item) => nodeFrom(item, extended));
  if (json instanceof Map) {
    const [first = ''] = json.keys();
    if (extended && json.size === 1 && WRAPPERS.get(first)?.(json.get(first) ?? null))
      return unwrap(first, json);
    return new Map(Array.from(json, ([name, member]) => [name, nodeFrom(member, extended)]));
  }
  if (json === null || typeof json !== 'object') return json;
  // One that no type holds exactly is as near as can be; a write of it is then refused when it is read back.
  return firstNumber(NUMBER_TYPES, json.number) ?? new BSON.Double(Number(json.number));
}
