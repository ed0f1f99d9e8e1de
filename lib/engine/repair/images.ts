import { at } from '../../core/at';
import type { Plan, TableRead } from '../../core/plan/plan';
import type { Row } from '../../core/values/value';
import type { Image, ItemFix, PlannedWrite } from './journal';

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
  return row.map((value, index) =>
    at(plan.reads.target.fields, index).column.expression ? at(row, at(plan.keyColumns, 0).target) : value,
  );
}

export function imageOf({ fields }: TableRead, row: Row | undefined): Image | null {
  return row ? [...new Map(fields.map(({ column }, index) => [column.name, at(row, index)]))] : null;
}

export function plannedWrite(read: TableRead, { item, kind, before, values }: ItemFix): PlannedWrite {
  return {
    id: item.id,
    kind,
    before: imageOf(read, before),
    written: values.map(([{ name }, value]) => [name, value]),
  };
}
