import { z } from 'zod';
import { isMasked, type Restrictions } from '../access/policy';
import { type Both, bothSchema, sides } from '../side';
import type { TableName } from '../table';

/** A pair of values that may stand for each other in a source column. Null is SQL's NULL. */
const acceptedPairSchema = z.object({
  column: z.string(),
  sourceValue: z.string().nullable(),
  targetValue: z.string().nullable(),
});
export type AcceptedPair = z.infer<typeof acceptedPairSchema>;

/** What a workflow changes about the comparison of one table. */
export const adjustmentsSchema = z.object({
  /** Columns pair only by their exact names. */
  exactNames: z.boolean(),
  intervalsAsText: z.boolean(),
  /** SQL that is compared in the place of that side's column. */
  normalizations: bothSchema(z.array(z.object({ column: z.string(), sql: z.string() }))),
  accepted: z.array(acceptedPairSchema),
  /** Source columns that a normalization or an accepted pair covers, whether or not they are compared. */
  covered: z.array(z.string()),
});
export type Adjustments = z.infer<typeof adjustmentsSchema>;

/**
 * Whether the result of SQL that someone else wrote could show what is withheld from a reader.
 * It errs on the side of hiding: a subquery or a mere mention of a masked name is enough.
 */
export function mayReveal(
  sql: string,
  restrictions: Both<Restrictions | null>,
  tables: Both<TableName>,
): boolean {
  const loosely = (text: string): string => text.toLowerCase().replace(/[_"`]/g, '');
  return sides.some((side) => {
    const own = restrictions[side];
    if (!own) return false;
    const named = own.maskedColumns.some(
      ({ column }) => isMasked(own, tables[side], column) && loosely(sql).includes(loosely(column)),
    );
    return named || /\b(?:select|table)\b/i.test(sql);
  });
}

/** Whether a column is compared through SQL that could show what is withheld. */
export function normalizationReveals(
  adjustments: Adjustments | undefined,
  column: Both<{ name: string } | null>,
  restrictions: Both<Restrictions | null>,
  tables: Both<TableName>,
): boolean {
  return sides.some((side) =>
    adjustments?.normalizations[side].some(
      (rule) => rule.column === column[side]?.name && mayReveal(rule.sql, restrictions, tables),
    ),
  );
}
