/** JSON is parsed by a schema as it leaves the store. An older shape is rewritten by a migration. */
import { z } from 'zod';
import { RowproofError } from '../core/errors';
import type { Prisma } from './generated/client';

/** No value of the document is quoted, since a policy may mask that. */
function damaged(what: string, path: PropertyKey[] = []): RowproofError {
  const where = path.length > 0 ? `, at ${path.map(String).join('.')}` : '';
  return new RowproofError(
    'INTERNAL_ERROR',
    `The store holds a damaged document: ${what}${where}. Restore it from a backup.`,
  );
}

function jsonOf(text: string, what: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw damaged(what);
  }
}

export function parseDocument<T>(schema: z.ZodType<T>, text: string | null, what: string): T {
  const parsed = schema.safeParse(jsonOf(text ?? 'null', what));
  if (parsed.success) return parsed.data;
  throw damaged(what, parsed.error.issues[0]?.path);
}

/** The reader of a column. NULL in the column is null to the schema. */
export function documentIn<Column extends string, T>(
  model: Prisma.ModelName,
  column: Column,
  schema: z.ZodType<T>,
): (row: Record<Column, string | null> & { id?: string | number }) => T {
  return (row) => parseDocument(schema, row[column], `${model}.${column}${row.id ? ` of ${row.id}` : ''}`);
}

function hasParts(value: unknown, parts: string[]): boolean {
  return value instanceof Object && parts.every((part) => part in value);
}

/** Checks only that these parts are there: for what is bulky, or holds a connector's own facts. */
export function envelope<T extends object>(...parts: (keyof T & string)[]): z.ZodType<T> {
  return z.custom<T>((value) => hasParts(value, parts));
}

/** For what is read by the million, where a call of zod would add half to the time. */
export function envelopeReader<T extends object>(
  what: string,
  ...parts: (keyof T & string)[]
): (text: string) => T {
  return (text) => {
    const value = jsonOf(text, what);
    if (hasParts(value, parts)) return value as T;
    throw damaged(what);
  };
}
