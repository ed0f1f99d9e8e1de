import { isMasked, withCarriedMasks } from '../../core/access/policy';
import { columnAt } from '../../core/plan/keys';
import type { Plan } from '../../core/plan/plan';
import { bothSides, sides } from '../../core/side';
import type { Column } from '../../core/table';
import type { Job } from '../prepare';

/** The target's columns whose values, on either side, a reader may not see. */
export function withheldColumns(
  plan: Plan,
  given: Job['restrictions'],
  showsUncompared: boolean,
): Set<Column> {
  const tables = bothSides((side) => plan.reads[side].table);
  const names = bothSides((side) => tables[side].columns.map(({ name }) => name));
  const restrictions = given && withCarriedMasks(given, tables, names);
  const compared = [...plan.keyColumns, ...plan.columns];
  const shown = new Set<Column>();
  for (const link of showsUncompared ? [...compared, ...plan.writes] : compared) {
    const masked = sides.some((side) => {
      const index = link[side];
      const name = index === null ? '' : columnAt(plan.reads[side], index).name;
      return isMasked(restrictions?.[side] ?? null, tables[side], name);
    });
    if (!masked) shown.add(columnAt(plan.reads.target, link.target));
  }
  return new Set(tables.target.columns.filter((column) => !shown.has(column)));
}
