import type { z } from 'zod';

/** The store keeps a time as a date, and one of a few words as any text. */
type Stored<T> = T extends string ? string | Date : T extends string[] ? string[] : T;

/** Takes from a row the fields that a view's schema names, and no other, so that a new column is never shown unasked. */
export function viewOf<View extends object>(
  schema: z.ZodType<View> & { shape: object },
  row: NoInfer<{ [Field in keyof View]: Stored<View[Field]> }>,
): View {
  const fields = Object.entries(row).filter(([name]) => Object.hasOwn(schema.shape, name));
  return Object.fromEntries(
    fields.map(([name, value]) => [name, value instanceof Date ? value.toISOString() : value]),
  ) as View;
}
