import type { EntityDefinition } from '../entity/definition';
import type { Side } from '../side';
import type { Adjustments } from './adjustments';
import type { QueryOptions, RunOptions } from './options';

/** Everything that a run compares and how, frozen when it starts. */
export interface RunSpec extends EntityDefinition {
  columns: string[] | null;
  options: RunOptions;
  queryOptions: QueryOptions;
  /** Only a workflow's run has them. */
  adjustments?: Adjustments;
}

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
