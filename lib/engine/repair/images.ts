import { at } from '../../core/at';
import { columnAt } from '../../core/plan/keys';
import type { Plan, TableRead } from '../../core/plan/plan';
import type { Fix } from '../../core/reconcile/decide-fix';
import type { Row } from '../../core/values/value';
import type { Write, WriteSet } from './journal';
import type { Landed } from './target-writer';

/**
 * The target's read for the session that writes. The user's SQL only ever runs read-only, so the
 * place of an ordering expression is taken by the first key column, and the other fields keep theirs.
 */
export function ownRead(plan: Plan): TableRead {
  const { table, fields } = plan.reads.target;
  const key = plan.keyColumns.map(({ target }) => target);
  return {
    table,
    key,
    fields: fields.map((field) => (field.column.expression ? at(fields, at(key, 0)) : field)),
  };
}

export function ownRow(plan: Plan, row: Row): Row {
  if (!plan.reads.target.fields.some(({ column }) => column.expression)) return row;
  return row.map((value, index) =>
    columnAt(plan.reads.target, index).expression ? at(row, at(plan.keyColumns, 0).target) : value,
  );
}

export function writeSetOf<F extends Fix & { item: { id: string } }>(
  read: TableRead,
  landed: Landed<F>[],
  remainingOf?: (landed: Landed<F>) => Write['remaining'],
): WriteSet {
  return {
    columns: read.fields.map(({ column }) => column.name),
    writes: landed.map((one) => ({
      id: one.fix.item.id,
      kind: one.fix.kind,
      before: one.fix.before ?? null,
      after: one.after ?? null,
      remaining: remainingOf?.(one),
    })),
  };
}
