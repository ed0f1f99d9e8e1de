import { type ColumnType, isNumeric } from '../table';
import { parseDecimal } from './decimal';
import { formatJson, type Json, parseJson } from './json';
import { type Present, valueTypeOf } from './value';

export type ListItem = string | null | ListItem[];

export interface List {
  /** The `[0:2]=` prefix of an array that does not start at 1. */
  bounds: string;
  items: ListItem[];
}

/** Reads the brace notation in which arrays travel: `{1,NULL,"a b",{2}}`. */
export function parseList(text: string): List | undefined {
  const bounds = /^(?:\[-?\d+:-?\d+\])+=/.exec(text)?.[0] ?? '';
  const open: ListItem[][] = [];
  for (let position = bounds.length; position < text.length; position++) {
    const character = text.charAt(position);
    const current = open.at(-1);
    if (character === '{') {
      const items: ListItem[] = [];
      current?.push(items);
      open.push(items);
    } else if (!current) {
      return undefined;
    } else if (character === '}') {
      open.pop();
      if (open.length === 0) return position === text.length - 1 ? { bounds, items: current } : undefined;
    } else if (character === '"') {
      const start = ++position;
      while (position < text.length && text[position] !== '"') position += text[position] === '\\' ? 2 : 1;
      current.push(text.slice(start, position).replace(/\\([^])/g, '$1'));
    } else if (character !== ',') {
      const start = position;
      while (position + 1 < text.length && !',}'.includes(text.charAt(position + 1))) position++;
      const word = text.slice(start, position + 1);
      current.push(word === 'NULL' ? null : word);
    }
  }
  return undefined;
}

export function formatList(items: readonly ListItem[]): string {
  const formatItem = (item: ListItem): string => {
    if (item === null) return 'NULL';
    return Array.isArray(item) ? formatList(item) : `"${item.replace(/["\\]/g, '\\$&')}"`;
  };
  return `{${items.map(formatItem).join(',')}}`;
}

/** An array's element as a value of its own. */
export function itemValue(item: string, element: ColumnType): Present {
  if (element.kind === 'boolean') return { type: 'Boolean', value: String(item === 't' || item === 'true') };
  if (element.kind === 'binary')
    return { type: 'Bytes', value: Buffer.from(item.slice(2), 'hex').toString('base64') };
  return { type: valueTypeOf(element), value: item };
}

export function itemText({ type, value }: Present): string {
  return type === 'Bytes' ? `\\x${Buffer.from(value, 'base64').toString('hex')}` : value;
}

export function listToJson(item: ListItem, element: ColumnType): Json {
  if (item === null) return null;
  if (Array.isArray(item)) return item.map((inner) => listToJson(inner, element));
  if (element.kind === 'boolean') return item === 't' || item === 'true';
  if (element.kind === 'json') return parseJson(item) ?? null;
  return isNumeric(element) && parseDecimal(item) ? { number: item } : item;
}

export function jsonToList(items: readonly Json[], element: ColumnType): ListItem[] {
  return items.map((item) => {
    if (item === null) return null;
    if (element.kind === 'json') return formatJson(item);
    if (Array.isArray(item)) return jsonToList(item, element);
    return typeof item === 'string' ? item : formatJson(item);
  });
}

export function setMembers(text: string): string[] {
  return text === '' ? [] : text.split(',');
}

/** The members of a set, however it is held. Undefined when any of them is not text. */
export function membersOf({ type, value }: Present): string[] | undefined {
  const members: unknown =
    type === 'Array' ? parseList(value)?.items : type === 'Json' ? parseJson(value) : setMembers(value);
  return Array.isArray(members) && members.every((member) => typeof member === 'string')
    ? members
    : undefined;
}
