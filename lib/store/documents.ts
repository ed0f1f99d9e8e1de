/** JSON is parsed by a schema as it leaves the store. An older shape is rewritten by a migration. */
import { z } from 'zod';
import { RowproofError } from '../core/errors';
import type { Prisma } from './generated/client';

/** `what` names the document. No value of it is quoted, since a policy may mask that. */
export function parseDocument<T>(schema: z.ZodType<T>, text: string | null, what: string): T {
  let path: PropertyKey[] = [];
  try {
    const parsed = schema.safeParse(JSON.parse(text ?? 'null'));
    if (parsed.success) return parsed.data;
    path = parsed.error.issues[0]?.path ?? [];
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  const where = path.length > 0 ? `, at ${path.map(String).join('.')}` : '';
  throw new RowproofError(
    'INTERNAL_ERROR',
    `The store holds a damaged document: ${what}${where}. Restore it from a backup.`,
  );
}

/** The reader of a column. NULL in the column is null to the schema. */
export function documentIn<Column extends string, T>(
  model: Prisma.ModelName,
  column: Column,
  schema: z.ZodType<T>,
): (row: Record<Column, string | null> & { id?: string | number }) => T {
  return (row) => parseDocument(schema, row[column], `${model}.${column}${row.id ? ` of ${row.id}` : ''}`);
}

/** Checks only that these parts are there: for what is read by the million, or holds a connector's own facts. */
export function envelope<T extends object>(...parts: (keyof T & string)[]): z.ZodType<T> {
  return z.custom<T>((value) => value instanceof Object && parts.every((part) => part in value));
}
