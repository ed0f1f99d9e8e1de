import { valueIdentity } from '../compare/key-parts';
import { isNull, type Present, type Value, type ValueType } from '../values/value';

const NUMBERS: ValueType[] = ['Integer', 'Decimal', 'Float'];
const HEX = /^(?:0x|\\x)((?:[\da-f]{2})*)$/i;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const TRUTHS: Record<string, string> = { true: 'true', 1: 'true', false: 'false', 0: 'false' };

/** What was typed, as a value of a key's type. Undefined if it is none. */
function readAs(type: ValueType, typed: string): string | undefined {
  // A key may hold both 7 and '007'.
  if (NUMBERS.includes(type)) return /^[+-]?0\d/.test(typed) ? undefined : typed;
  if (type === 'Boolean')
    return Object.hasOwn(TRUTHS, typed.toLowerCase()) ? TRUTHS[typed.toLowerCase()] : undefined;
  if (type !== 'Bytes') return typed;
  const hex = UUID.test(typed) ? typed.replaceAll('-', '') : HEX.exec(typed)?.[1];
  if (hex !== undefined) return Buffer.from(hex, 'hex').toString('base64');
  return Buffer.from(typed, 'base64').toString('base64') === typed ? typed : undefined;
}

export function hasEveryPart(key: Value[]): key is Present[] {
  return key.length > 0 && !key.some(isNull);
}

export function keyIdentity(key: Present[]): string {
  return JSON.stringify(key.map(valueIdentity));
}

/** The `keyIdentity` of typed parts, among keys of these types. Text must be exact; a number or a time may be spelled otherwise. */
export function typedIdentity(typed: string[], types: ValueType[]): string | undefined {
  const key = types.flatMap((type, part) => {
    const value = readAs(type, typed[part] ?? '');
    return value === undefined ? [] : { type, value };
  });
  return key.length === types.length ? keyIdentity(key) : undefined;
}

/** A difference's key as an entry gives it. */
export function typedKeyOf(key: [column: string, value: Value][]): Record<string, string> {
  const spell = ({ type, value }: Present): string =>
    type === 'Bytes' ? `0x${Buffer.from(value, 'base64').toString('hex')}` : value;
  return Object.fromEntries(key.flatMap(([name, value]) => (isNull(value) ? [] : [[name, spell(value)]])));
}
