import { z } from 'zod';
import type { TableShape } from '../../table';

export const inferredKeysSchema = z.object({
  /** Pairs rows. Empty when the table has no unique key. */
  index: z.array(z.string()),
  partition: z.array(z.string()),
});
export type InferredKeys = z.infer<typeof inferredKeysSchema>;

/** The primary key, then unique indexes that allow no NULL, then the others. */
function uniqueKeys({ primaryKey, indexes, columns }: TableShape): string[][] {
  const nullable = (key: string[]): number =>
    Number(columns.some((column) => column.nullable && key.includes(column.name)));
  const unique = indexes.filter((index) => index.unique && !index.partial).map((index) => index.columns);
  return [primaryKey, ...unique.sort((a, b) => nullable(a) - nullable(b))].filter((key) => key.length > 0);
}

export function isUnique(table: TableShape, columns: string[]): boolean {
  return uniqueKeys(table).some((key) => key.every((name) => columns.includes(name)));
}

/** Keys that an earlier workflow inferred are kept, unless a column is gone or the table now has a better one. */
export function inferKeys(table: TableShape, cached?: InferredKeys): InferredKeys {
  if (table.isView) return { index: [], partition: [] };
  const keys = uniqueKeys(table);
  const exist = (names: string[]): boolean =>
    names.every((name) => table.columns.some((column) => column.name === name));
  const holds = (index: string[]): boolean => keys.length === 0 || isUnique(table, index);
  if (cached && exist([...cached.index, ...cached.partition]) && holds(cached.index)) return cached;
  const first = table.columns.find(({ type }) => type.kind !== 'boolean');
  return { index: keys[0] ?? [], partition: keys[0] ?? (first ? [first.name] : []) };
}
