/** Tables, and JSON Schemas in words. */
import { z } from 'zod';

export interface Schema {
  $ref?: string;
  type?: string | string[];
  enum?: unknown[];
  const?: unknown;
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
  minimum?: number;
  maximum?: number;
  maxItems?: number;
  default?: unknown;
  description?: string;
}

export const code = (text: unknown): string => `\`${String(text)}\``;
export const number = (value: number): string => value.toLocaleString('en-US');
export const sentence = (text = ''): string => text && text.replace(/\.?$/, '.');
export const schemaOf = ({ shape }: z.ZodObject): Schema =>
  z.toJSONSchema(z.object(shape), { io: 'input' }) as Schema;

export function table(head: string[], rows: (string | number)[][]): string {
  const lines = [head, head.map(() => '---'), ...rows];
  return lines
    .map((row) => `| ${row.map((cell) => String(cell).replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');
}

/** A row for each entry, which starts with its name. */
export function listing<Name extends string, T>(
  head: string[],
  entries: Record<Name, T>,
  cells: (entry: T, name: Name) => (string | number)[],
): string {
  return table(
    head,
    (Object.entries(entries) as [Name, T][]).map(([name, entry]) => [code(name), ...cells(entry, name)]),
  );
}

const TYPES: Record<string, string> = { string: 'text', integer: 'whole number' };
const choicesOf = (schema: Schema): Schema[] => schema.anyOf ?? schema.oneOf ?? schema.allOf ?? [];

/** A named object is a link to its heading in `page`. */
export function valuesOf(schema: Schema, page = 'objects.md'): string {
  const { $ref, type, items, minimum, maximum, maxItems, additionalProperties: entry } = schema;
  const name = $ref?.split('/').at(-1);
  if (name) return `[${name}](${page}#${name.toLowerCase()})`;
  if (schema.enum ?? 'const' in schema) return (schema.enum ?? [schema.const]).map(code).join(', ');
  if (choicesOf(schema).length > 0)
    return [...new Set(choicesOf(schema).flatMap((one) => valuesOf(one, page).split(' or ')))].join(' or ');
  if (items) return `list of ${valuesOf(items, page)}${maxItems ? ` (up to ${number(maxItems)})` : ''}`;
  if (typeof entry === 'object' && !schema.properties) return `map to ${valuesOf(entry, page)}`;
  const [from, to] = [minimum, maximum].map((end) =>
    end === undefined || Math.abs(end) === Number.MAX_SAFE_INTEGER ? '' : number(end),
  );
  const kinds = [type ?? 'any'].flat().map((one) => TYPES[one] ?? one);
  return `${kinds.join(' or ')}${from && ` from ${from}`}${to && ` up to ${to}`}`;
}

/** A row for each field, and for the fields within it, which are named with dots. */
export function fieldRows(schema: Schema, page?: string, prefix = ''): string[][] {
  const own = Object.entries(schema.properties ?? {}).flatMap(([name, field]) => [
    [
      code(prefix + name),
      valuesOf(field, page),
      'default' in field
        ? code(typeof field.default === 'string' ? field.default : JSON.stringify(field.default))
        : schema.required?.includes(name)
          ? 'required'
          : '',
      sentence([field, ...choicesOf(field)].find(({ description }) => description)?.description),
    ],
    // A tree repeats its fields at every level.
    ...(prefix.endsWith(`${name}.`) ? [] : fieldRows(field, page, `${prefix}${name}.`)),
  ]);
  const inner = [...choicesOf(schema), schema.items, schema.additionalProperties].filter(
    (one) => typeof one === 'object',
  );
  const rows = [...own, ...inner.flatMap((one) => fieldRows(one, page, prefix))];
  return [...new Map(rows.map((row) => [row.join(), row])).values()];
}

/** Empty for a schema with no fields. */
export function inputTable(schema: Schema, page?: string): string {
  const rows = fieldRows(schema, page);
  return rows.length > 0 ? table(['Field', 'Values', 'Default', 'Meaning'], rows) : '';
}

export function fieldTable(schema: Schema): string {
  return table(
    ['Field', 'Values', 'Meaning'],
    fieldRows(schema, '').map((row) => row.toSpliced(2, 1)),
  );
}

/** What a route answers, in a line. */
export function outline(schema: Schema): string {
  if (schema.items) return `list of ${outline(schema.items)}`;
  const fields = Object.entries(schema.properties ?? {}).map(([name, field]) => {
    const inner = [field, ...choicesOf(field)].find(
      (one) => one.$ref ?? one.properties ?? one.items?.$ref ?? one.items?.properties,
    );
    return inner ? `${code(name)}: ${outline(inner)}` : code(name);
  });
  return fields.length > 0 ? `{ ${fields.join(', ')} }` : valuesOf(schema).replace(/^object$/, 'JSON');
}
