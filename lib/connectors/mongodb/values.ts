/** Turns values into what the driver sends. */
import { Binary, Double, ObjectId, UUID } from 'mongodb';
import type { Column } from '../../core/table';
import { type Json, parseJson } from '../../core/values/json';
import { floorTo, isRealDay, parseMoment, utcNanos } from '../../core/values/moment';
import { readUuid } from '../../core/values/spellings';
import type { Present } from '../../core/values/value';
import { dateAt, type Element, NUMBER_TYPES } from './elements';
import { NANOS_PER_MILLI, nodeFrom, nodeInPlaceOf } from './json';
import { firstNumber, numberAs } from './numbers';

const OBJECT_ID = /^[0-9a-f]{24}$/;

/** The types that a write prefers, in order: first that of the value it replaces, unless that was out of place. */
function formsOf({ storage, type }: Column, old?: Element): string[] {
  const forms = storage.forms?.split(' ') ?? [];
  const keeps = old && (type.kind !== 'integer' || old.type === 'int' || old.type === 'long');
  return keeps && forms.includes(old.type) ? [old.type, ...forms] : forms;
}

/** Text for a timestamp, in the ISO 8601 form that the field's other strings have. */
function spelledLike(text: string, pattern: string | undefined): string {
  const [, day, time, fraction = '', offset] =
    /^(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d)(?:\.(\d+))?(\+00)?$/.exec(text) ?? [];
  if (pattern === undefined || day === undefined) return text;
  const digits = fraction.padEnd(/\.(0+)/.exec(pattern)?.[1]?.length ?? 0, '0');
  const zone = offset === undefined ? '' : /[+-]00:00$/.test(pattern) ? '+00:00' : 'Z';
  return `${day}T${time}${digits && `.${digits}`}${zone}`;
}

function dateOf(text: string): Date | undefined {
  const moment = parseMoment(text);
  if (!moment || !isRealDay(moment)) return undefined;
  const millis = floorTo(utcNanos(moment), NANOS_PER_MILLI) / NANOS_PER_MILLI;
  return Number.isSafeInteger(Number(millis)) ? dateAt(millis) : undefined;
}

function fromJson(text: string, read: (json: Json) => unknown): unknown {
  const json = parseJson(text);
  return json === undefined ? undefined : read(json);
}

/** Undefined when no type holds the value. `old` is the value that it replaces. */
export function storedForm({ type, value }: Present, column: Column, old?: Element): unknown {
  const forms = formsOf(column, old);
  switch (type) {
    case 'Float':
      return (forms[0] === 'double' ? undefined : firstNumber(forms, value)) ?? new Double(Number(value));
    case 'Integer':
    case 'Decimal':
      return firstNumber([...forms, ...(type === 'Integer' ? ['int', 'long'] : []), 'decimal'], value);
    case 'Boolean':
      return value === 'true';
    case 'Date':
    case 'Timestamp':
    case 'TimestampTz':
      return dateOf(value);
    case 'Uuid': {
      const hex = readUuid({ type, value });
      return hex && new UUID(hex);
    }
    case 'Bytes':
      return new Binary(Buffer.from(value, 'base64'));
    case 'Json':
      return fromJson(value, (json) => nodeInPlaceOf(old, json));
    default:
      return forms[0] === 'objectId' && OBJECT_ID.test(value)
        ? ObjectId.createFromHexString(value)
        : spelledLike(value, column.storage.isoPattern);
  }
}

function fromOpaque(text: string): unknown {
  const [, type, json = ''] = /^(\w+)\(([^]*)\)$/.exec(text) ?? [];
  // In a search, a regular expression would be a pattern to match.
  if (type === undefined || type === 'regex') return undefined;
  return fromJson(type === 'ObjectId' ? `{"$oid":${json}}` : json, nodeFrom);
}

/** Every stored value that is read as this part of a key. */
export function searchForms(value: Present, column: Column): unknown[] {
  const forms = (): unknown[] => {
    if (value.type === 'Opaque') return [fromOpaque(value.value)];
    if (value.type === 'Text')
      return [
        value.value,
        OBJECT_ID.test(value.value) ? ObjectId.createFromHexString(value.value) : undefined,
      ];
    if (!/^(?:Integer|Decimal|Float)$/.test(value.type)) return [storedForm(value, column)];
    // To the server, the double 0.1 is not the decimal 0.1.
    if (/^-?\d{1,15}$/.test(value.value)) return [numberAs('long', value.value)];
    return [...NUMBER_TYPES.map((type) => numberAs(type, value.value)), new Double(Number(value.value))];
  };
  return forms().filter((form) => form !== undefined);
}

/** The value as the bound of a range, if the server would put it where Rowproof does. */
export function boundForm(value: Present, column: Column): unknown {
  const form = column.sortable ? storedForm(value, column) : undefined;
  if (value.type === 'Text')
    return formsOf(column)[0] !== 'objectId' || form instanceof ObjectId ? form : undefined;
  if (value.type === 'TimestampTz') return /\.\d{4}/.test(value.value) ? undefined : form;
  if (value.type === 'Integer' || value.type === 'Decimal')
    return /^-?\d/.test(value.value) ? firstNumber(['long', 'decimal'], value.value) : undefined;
  return value.type === 'Uuid' ? form : undefined;
}
