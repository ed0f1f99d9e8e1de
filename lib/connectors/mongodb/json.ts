/** Between stored values and JSON text. What JSON lacks is spelled as in Extended JSON. */
import { BSON } from 'mongodb';
import { at } from '../../core/at';
import { formatJson, type Json, parseJson } from '../../core/values/json';
import { parseMoment, utcNanos } from '../../core/values/moment';
import { isNonFinite } from '../../core/values/number';
import { bytesOf, dateAt, type Element, elementsOf, isNullType, nodeOf, NUMBER_TYPES } from './elements';
import { WRAPPERS } from './filter';
import { firstNumber, numberText, plainNumber } from './numbers';

export const NANOS_PER_MILLI = 1_000_000n;
/** The years 0 to 9999. */
const ISO_MILLIS = [-62_167_219_200_000n, 253_402_300_799_999n] as const;

/**
 * Equal numbers are spelled alike, whatever their types. With `marksLiterals`, a subdocument that only looks like
 * Extended JSON is told from the value that it spells.
 */
export function jsonOf(element: Element, marksLiterals = false): string {
  const { type, bytes, start } = element;
  if (type === 'array' || type === 'object') {
    const members = elementsOf(bytes, start);
    const spell = (member: Element): string => jsonOf(member, marksLiterals);
    if (type === 'array') return `[${members.map(spell).join(',')}]`;
    const json = `{${members.map((member) => `${JSON.stringify(member.name)}:${spell(member)}`).join(',')}}`;
    return marksLiterals && members.some(({ name }) => name.startsWith('$')) ? `{"$literal":${json}}` : json;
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

/** Undefined unless it is Extended JSON. */
function unwrap(wrapper: Map<string, Json>): unknown {
  const [[name, operand] = ['', null]] = wrapper;
  if (wrapper.size !== 1 || !WRAPPERS.get(name)?.(operand)) return undefined;
  if (name !== '$date') return BSON.EJSON.parse(formatJson(wrapper), { relaxed: false });
  const moment = typeof operand === 'string' ? parseMoment(operand) : undefined;
  if (moment) return dateAt(utcNanos(moment) / NANOS_PER_MILLI);
  return dateAt(BigInt(formatJson(operand).replace(/[^\d-]/g, '')));
}

/** One that no type holds exactly is as near as can be; a write of it is then refused when it is read back. */
function numberFrom(text: string, preferred = ''): unknown {
  return firstNumber([preferred, ...NUMBER_TYPES], text) ?? new BSON.Double(Number(text));
}

/** Reads Extended JSON, in any of its spellings. */
export function nodeFrom(json: Json): unknown {
  if (Array.isArray(json)) return json.map(nodeFrom);
  if (json instanceof Map)
    return unwrap(json) ?? new Map(Array.from(json, ([name, member]) => [name, nodeFrom(member)]));
  return json === null || typeof json !== 'object' ? json : numberFrom(json.number);
}

function readsAs(element: Element, json: Json): boolean {
  return formatJson(parseJson(jsonOf(element)) ?? null) === formatJson(json);
}

/** The value that reads as just this Extended JSON, if there is one. */
function spelledBy(wrapper: Map<string, Json>): unknown {
  try {
    const node = unwrap(wrapper);
    if (node === undefined) return undefined;
    return readsAs(at(elementsOf(bytesOf(new Map([['v', node]]))), 0), wrapper) ? node : undefined;
  } catch {
    // It only looks like Extended JSON, so it is a subdocument like any other.
    return undefined;
  }
}

/** A value that reads as this JSON. It keeps the types and the order of the one that it replaces, which JSON cannot say. */
export function nodeInPlaceOf(old: Element | undefined, json: Json): unknown {
  const within = (type: string): Element[] => (old?.type === type ? elementsOf(old.bytes, old.start) : []);
  if (old && old.type !== 'object' && old.type !== 'array' && readsAs(old, json)) return nodeOf(old);
  if (Array.isArray(json)) {
    const items = within('array');
    return json.map((item, index) => nodeInPlaceOf(items[index] ?? items.at(-1), item));
  }
  if (!(json instanceof Map))
    return json === null || typeof json !== 'object' ? json : numberFrom(json.number, old?.type);
  const members = new Map(within('object').map((member) => [member.name, member]));
  const names = [...new Set([...members.keys(), ...json.keys()])].filter((name) => json.has(name));
  return (
    (names.some((name) => members.has(name)) ? undefined : spelledBy(json)) ??
    new Map(names.map((name) => [name, nodeInPlaceOf(members.get(name), json.get(name) ?? null)]))
  );
}
