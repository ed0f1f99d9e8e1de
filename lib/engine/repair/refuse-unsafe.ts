import { RowproofError } from '../../core/errors';
import type { Plan } from '../../core/plan/plan';
import type { RepairOptions } from '../../core/reconcile/request';
import type { Layout } from '../../core/run/summary';
import { quoteAll } from '../../core/wording';

/** Refuses a repair of tables that are no longer the run's, or of transformed columns without consent. */
export function refuseUnsafe(plan: Plan, layout: Layout, options: RepairOptions): void {
  const names = ({ tables, key, columns }: Layout): string =>
    JSON.stringify([
      tables,
      [key, columns].map((list) => list.map(({ source, target }) => [source?.name, target?.name])),
    ]);
  if (names(plan.layout) !== names(layout)) {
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
