/** Other usual ways to write a rule in JSON. Rules are stored and answered in one spelling only. */
import { formatDecimal, parseDecimal } from '../values/decimal';
import { columnChecks } from './checks';

export const groups = ['AND', 'OR', 'NOT'] as const;

const KIND_FIELDS = 'group checkType check_type check type kind op operator combinator logic'.split(' ');
const CHILD_FIELDS = 'children child conditions condition checks rules items nodes operands args'.split(' ');
/** These say only what the node's other fields already show. */
const NODE_KINDS = ['group', 'check', 'condition', 'rule', 'leaf'];

type Field = [name: string, value: unknown];

function groupNamed(word: string): string | undefined {
  return groups.find((group) => group === word.toUpperCase());
}

function meaningOf([name, value]: Field): Field[] {
  if (typeof value === 'string' && KIND_FIELDS.includes(name)) {
    if (groupNamed(value)) return [['group', groupNamed(value)]];
    if (columnChecks.some((check) => check === value)) return [['checkType', value]];
    if (['type', 'kind'].includes(name) && NODE_KINDS.includes(value)) return [];
  } else if (typeof value === 'object' && value !== null) {
    const children: Field = ['children', Array.isArray(value) ? value : [value]];
    if (groupNamed(name)) return [['group', groupNamed(name)], children];
    if (CHILD_FIELDS.includes(name)) return [children];
  }
  return [[name === 'value' ? 'parameter' : name, value]];
}

/** One node of a tree, such as `{op: "and", conditions}` or `{NOT: check}`. One that says a thing twice is left to be refused. */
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
