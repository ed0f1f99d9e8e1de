/** Pieces that many operations' inputs and outputs share. */
import { z } from 'zod';
import { RowproofError } from '../core/errors';
import { MAX_LISTED } from '../core/run/options';
import type { Page } from '../core/views';

export const withoutNul = z.regex(/^[^\0]*$/, 'must not contain a NUL character');
export const withoutControls = z.regex(/^\P{Cc}*$/u, 'must not contain control characters');

export const idSchema = z.string().min(1).max(100).check(withoutNul);

export const byId = z.strictObject({ id: idSchema });

export const titleSchema = z.string().trim().min(1).max(120).check(withoutControls);

/** A query string carries numbers as text. */
function count(least: number, most: number): z.ZodCoercedNumber<number | string> {
  const error = `must be a whole number from ${least} to ${most}`;
  return z.coerce
    .number<number | string>({ error })
    .int({ error })
    .min(least, { error })
    .max(most, { error });
}

/** Off unless given. A query string carries it as text. */
export const flagSchema = z
  .union([z.boolean(), z.stringbool()], { error: 'must be true or false' })
  .default(false);

export const paging = {
  limit: count(1, MAX_LISTED).default(100),
  offset: count(0, 1_000_000_000).default(0),
};

export function pageOf<T>(item: z.ZodType<T>): z.ZodType<Page<T>> {
  return z.object({ items: z.array(item), total: z.number() });
}

export const deletedSchema = z.object({ id: z.string(), deleted: z.literal(true) });

export function found<T>(row: T | null | undefined, what: string, id: string): T {
  if (row === null || row === undefined)
    throw new RowproofError('NOT_FOUND', `There is no ${what} with the id "${id}".`);
  return row;
}
