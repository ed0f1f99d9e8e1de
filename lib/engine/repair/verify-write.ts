import { at } from '../../core/at';
import { compareRow, describeDifference } from '../../core/compare/compare-row';
import { encodeKey, keyOf } from '../../core/plan/keys';
import type { Plan, TableRead } from '../../core/plan/plan';
import type { Fix } from '../../core/reconcile/decide-fix';
import type { Row } from '../../core/values/value';
import { quoteAll } from '../../core/wording';
import { imageOf } from './images';
import type { ItemFix, ItemResult } from './journal';
import type { WriteResult } from './target-writer';

/** Why the row that a write left is not the row that it should have left. */
export function faultOf(plan: Plan, { source = [], leftAlone, kind }: Fix, after: Row): string | undefined {
  const byExpression =
    plan.reads.target.fields.some(({ column }) => column.expression) ||
    plan.reads.source.fields.some(({ column }) => column.expression);
  if (
    !byExpression &&
    encodeKey(plan, 'source', keyOf(plan, 'source', source)) !==
      encodeKey(plan, 'target', keyOf(plan, 'target', after))
  ) {
    return 'The target cannot hold this key exactly';
  }
  // An insert writes predicted values even where the run compared raw ones.
  const raw = (column: Plan['columns'][number]): boolean =>
    !column.replay &&
    plan.transformedColumns.includes(at(plan.reads.target.fields, column.target).column.name);
  const altered = compareRow(plan, source, after).filter(
    (column) => !leftAlone.includes(column) && !(kind === 'insert' && raw(column)),
  );
  return altered.length === 0
    ? undefined
    : `After the write, ${quoteAll(altered.map(({ name }) => name))} still differed: the target cut, rounded or changed the value`;
}

export function resultOf(plan: Plan, read: TableRead, written: WriteResult<ItemFix>): ItemResult {
  const { item, kind, source, leftAlone } = written.fix;
  if (!written.landed) return { id: item.id, result: 'skipped', reason: written.reason };
  const { after } = written;
  const differing = source && after && leftAlone.length > 0 ? compareRow(plan, source, after) : [];
  const remaining =
    differing.length === 0
      ? undefined
      : {
          ...describeDifference(plan, 'ROW_MISMATCH', { source, target: after }, differing),
          locator: item.locator,
        };
  return { id: item.id, result: kind, after: imageOf(read, after), remaining };
}
