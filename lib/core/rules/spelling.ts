/** The other ways to write a rule that the manual shows. Rules are stored and answered in one spelling only. */
import { formatDecimal, parseDecimal } from '../values/decimal';

export const groups = ['AND', 'OR', 'NOT'] as const;

type Field = [name: string, value: unknown];

function meaningOf([name, value]: Field): Field[] {
  const isGroup = (word: unknown): boolean => groups.some((group) => group === word);
  if (isGroup(name)) return Object.entries({ group: name, children: value });
  if (['op', 'operator', 'type'].includes(name) && isGroup(value)) return [['group', value]];
  return [[['conditions', 'rules'].includes(name) ? 'children' : name, value]];
}

/** One node of a tree, such as `{op: "AND", conditions}` or `{NOT: [check]}`. One that says a thing twice is left to be refused. */
export function respelledNode(node: unknown): unknown {
  if (typeof node !== 'object' || node === null || Array.isArray(node)) return node;
  const fields = Object.entries(node).flatMap(meaningOf);
  return new Set(fields.map(([name]) => name)).size === fields.length ? Object.fromEntries(fields) : node;
}

/** A number or a boolean as text. A whole number that JSON may have rounded is left to be refused. */
export function respelledValue(value: unknown): unknown {
  if (typeof value === 'boolean') return String(value);
  const exact = typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  const number = exact && parseDecimal(String(value));
  return number ? formatDecimal(number) : value;
}
