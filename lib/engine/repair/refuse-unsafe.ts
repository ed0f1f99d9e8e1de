import { RowproofError } from '../../core/errors';
import type { Plan } from '../../core/plan/plan';
import type { RepairOptions } from '../../core/reconcile/request';
import type { Layout } from '../../core/run/summary';
import { sides } from '../../core/side';
import { quoteAll } from '../../core/wording';

function namesOf({ tables, key, columns }: Layout): string {
  return JSON.stringify([
    tables,
    [key, columns].map((list) => list.map(({ source, target }) => [source?.name, target?.name])),
  ]);
}

/** Between two collections, an earlier fix may have removed the last of a field, or opened it into its paths. */
function hasNoNewField(now: Layout, then: Layout): boolean {
  const nested = (a = '', b = ''): boolean => `${a}.`.startsWith(`${b}.`) || `${b}.`.startsWith(`${a}.`);
  return (
    namesOf({ ...now, columns: [] }) === namesOf({ ...then, columns: [] }) &&
    now.columns.every((column) =>
      then.columns.some((old) => sides.every((side) => nested(column[side]?.name, old[side]?.name))),
    )
  );
}

/** Refuses a repair of tables that are no longer the run's, or of transformed columns without consent. */
export function refuseUnsafe(plan: Plan, layout: Layout, options: RepairOptions): void {
  const collections = sides.every((side) => plan.reads[side].table.image);
  if (collections ? !hasNoNewField(plan.layout, layout) : namesOf(plan.layout) !== namesOf(layout)) {
    throw new RowproofError(
      'TABLE_CHANGED',
      'A table, its key or its columns have changed since this run, so nothing was written. Start a new run.',
    );
  }
  if (plan.transformedColumns.length > 0 && !options.writePredictedValues) {
    throw new RowproofError(
      'TRANSFORMED_COLUMNS',
      `The pipeline transforms ${quoteAll(plan.transformedColumns)}, so nothing was written. To go ahead, tick Write predicted values to columns the pipeline transforms (writePredictedValues).`,
    );
  }
}
