import { z } from 'zod';
import { entityDefinitionSchema } from '../entity/definition';
import type { Side } from '../side';
import { adjustmentsSchema } from './adjustments';
import { optionsSchema, type QueryOptions, queryOptionsSchema } from './options';

/** Everything that a run compares and how, frozen when it starts. */
export const specSchema = entityDefinitionSchema.extend({
  columns: z.array(z.string()).nullable(),
  options: optionsSchema,
  /** A workflow's conditions may be longer than a request's. */
  queryOptions: z.partialRecord(queryOptionsSchema.keyof(), z.string().nullish()),
  /** Only a workflow's run has them. */
  adjustments: adjustmentsSchema.optional(),
});
export type RunSpec = z.infer<typeof specSchema>;

export const sqlFields = {
  source: { where: 'whereConditionSource', orderBy: 'orderBySource' },
  target: { where: 'whereConditionTarget', orderBy: 'orderByTarget' },
} as const satisfies Record<Side, Record<string, keyof QueryOptions>>;

export function isFiltered({ queryOptions, filter, options }: RunSpec): boolean {
  const conditions = [queryOptions.whereConditionSource, queryOptions.whereConditionTarget];
  return (
    options.visibleRowsOnly ||
    conditions.some((condition) => condition?.trim()) ||
    (options.applyEntityFilter && (filter?.clauses.length ?? 0) > 0)
  );
}

/** Whether a workflow accepts some transformation of this source column. */
export function isAccepting({ adjustments }: RunSpec, name: string): boolean {
  return adjustments?.accepted.some(({ column }) => column === name) ?? false;
}
