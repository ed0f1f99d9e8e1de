/** Rows as one array for each column, which the server reads about four times as fast as a list of rows. */
import type { Column } from '../../core/table';
import { formatList } from '../../core/values/list';
import { isNull, type Present, type Value, valueTypeOf } from '../../core/values/value';
import { floatText, isNumeral } from '../shared/numerals';
import { quoteText } from './quote-text';

const INTEGERS = ['int2', 'int4', 'int8'];
const FLOATS = ['float4', 'float8'];
/** Types whose literal is the value's own text, cast. */
const SPELLED = [
  'text',
  'varchar',
  'bpchar',
  'bool',
  'date',
  'time',
  'timestamp',
  'timestamptz',
  'uuid',
  'json',
  'jsonb',
];

/** How a value is spelled inside an array of the column's type; undefined unless that is sure to mean what its literal does. */
function spellerOf(column: Column): ((value: Present) => string | undefined) | undefined {
  const { base = '' } = column.storage;
  if (INTEGERS.includes(base)) return ({ value }) => (/^-?\d+$/.test(value) ? value : undefined);
  if (base === 'numeric') return ({ value }) => (isNumeral(value) ? value : undefined);
  if (FLOATS.includes(base)) return (value) => floatText(value, column);
  return SPELLED.includes(base) ? ({ value }) => (value.includes('\0') ? undefined : value) : undefined;
}

function arrayOf(column: Column, values: readonly Value[]): string | undefined {
  const [spell, type] = [spellerOf(column), valueTypeOf(column.type)];
  if (!spell) return undefined;
  const elements: (string | null)[] = [];
  for (const value of values) {
    const text = isNull(value) ? null : value.type === type ? spell(value) : undefined;
    if (text === undefined) return undefined;
    elements.push(text);
  }
  return `${quoteText(formatList(elements))}::${column.storage.cast}[]`;
}

export function selectRows(
  columns: readonly Column[],
  valuesOf: (index: number) => Value[],
): string | undefined {
  const arrays: string[] = [];
  for (const [index, column] of columns.entries()) {
    const array = arrayOf(column, valuesOf(index));
    if (array === undefined) return undefined;
    arrays.push(`pg_catalog.unnest(${array})`);
  }
  return `SELECT ${arrays.join(', ')}`;
}
