import { closest } from 'fastest-levenshtein';
import { z } from 'zod';
import { at } from '../../at';
import { fileSchema } from './file';
import { quoted } from './findings';

export function unwrap(schema: z.core.$ZodType): z.core.$ZodType {
  const wraps =
    schema instanceof z.ZodOptional || schema instanceof z.ZodNullable || schema instanceof z.ZodDefault;
  return wraps ? unwrap(schema.unwrap()) : schema;
}

/** The keys that a value of this schema can have; for a list, those of its items. */
function shapeOf(schema: z.core.$ZodType | undefined): z.ZodRawShape {
  const inner = schema && unwrap(schema);
  if (inner instanceof z.ZodArray) return shapeOf(inner.element);
  return inner instanceof z.ZodObject ? inner.shape : {};
}

/** The keys that may stand under these keys, each with what it means. Older spellings are left out. */
export function keysUnder(parents: readonly string[]): { key: string; description?: string }[] {
  const shape = parents.reduce(
    (outer, key) => shapeOf(Object.hasOwn(outer, key) ? outer[key] : undefined),
    shapeOf(fileSchema),
  );
  return Object.entries(shape).flatMap(([key, schema]) => {
    const meta = z.globalRegistry.get(schema) ?? z.globalRegistry.get(unwrap(schema));
    return meta?.deprecated ? [] : [{ key, description: meta?.description }];
  });
}

function homeOf(key: string): string | undefined {
  const root = shapeOf(fileSchema);
  if (Object.hasOwn(root, key)) return 'at the root of the file';
  const parent = Object.keys(root).find((name) => Object.hasOwn(shapeOf(root[name]), key));
  return parent === 'tables'
    ? 'in an entry of "tables", "views" or "objects"'
    : parent && `under "${parent}"`;
}

export function describeUnknownKey(key: string, known: readonly string[]): string {
  const fold = (name: string): string =>
    name
      .slice(0, 100)
      .toLowerCase()
      .replace(/[\s_-]/g, '');
  const folded = known.map(fold);
  const nearest = at(known, folded.indexOf(closest(fold(key), folded)));
  const home = homeOf(key);
  const advice = home ? `It belongs ${home}.` : `The nearest known key is "${nearest}".`;
  return `The key ${quoted(key)} is unknown here, so it has no effect. ${advice}`;
}
