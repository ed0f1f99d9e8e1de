import { z } from 'zod';
import { acceptanceSchema } from '../acceptances/entry';
import { entityDefinitionSchema } from '../entity/definition';
import type { FilterClause } from '../entity/filter';
import { type Side, sides } from '../side';
import { adjustmentsSchema } from './adjustments';
import { optionsSchema, type QueryOptions, queryOptionsSchema } from './options';

/** Everything that a run compares and how, frozen when it starts. */
export const specSchema = entityDefinitionSchema.extend({
  columns: z.array(z.string()).nullable(),
  options: optionsSchema,
  /** A workflow's conditions may be longer than a request's. */
  queryOptions: z.partialRecord(queryOptionsSchema.keyof(), z.string().nullish()),
  /** Leaves out the rows of tables that inherit from these, because they have runs of their own. */
  ownRowsOnly: z.boolean().optional(),
  /** Only a workflow's run has them. */
  adjustments: adjustmentsSchema.optional(),
  /** Those of other tables, and those that have expired, do nothing. */
  acceptances: z.array(acceptanceSchema).optional(),
});
export type RunSpec = z.infer<typeof specSchema>;

export const sqlFields = {
  source: { where: 'whereConditionSource', orderBy: 'orderBySource' },
  target: { where: 'whereConditionTarget', orderBy: 'orderByTarget' },
} as const satisfies Record<Side, Record<string, keyof QueryOptions>>;

/** Those of the entity's filter, if the run applies it. */
export function clausesOf({ filter, options }: Pick<RunSpec, 'filter' | 'options'>): FilterClause[] {
  return (options.applyEntityFilter && filter?.clauses) || [];
}

export function isFiltered(spec: RunSpec): boolean {
  const hasWhere = sides.some((side) => spec.queryOptions[sqlFields[side].where]?.trim());
  return spec.options.visibleRowsOnly || hasWhere || clausesOf(spec).length > 0;
}

/** Whether a workflow accepts some transformation of this source column. */
export function isAccepting({ adjustments }: RunSpec, name: string): boolean {
  return adjustments?.accepted.some(({ column }) => column === name) ?? false;
}
