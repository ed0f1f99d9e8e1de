import { isMasked, type Restrictions } from '../../core/access/policy';
import type { Role } from '../../core/access/roles';
import { withholdMessage } from '../../core/access/withheld-message';
import { mapColumns } from '../../core/plan/map-columns';
import { mayReveal, normalizationReveals } from '../../core/run/adjustments';
import type { FrozenWorkflow } from '../../core/run/frozen';
import { type Both, bothSides, sides } from '../../core/side';
import type { SchemaCheck } from '../../core/workflow/results';
import { isStructural } from '../../core/workflow/verdict';
import type { WorkflowObject } from '../../core/workflow/workflow';
import { refuseDenied } from '../../engine/enforce-policy';
import { restrictionsOn } from '../../engine/prepare';
import type { TablePlan } from '../../engine/workflow/table-plan';
import { withheldFrom } from '../access/withheld';
import { maskingUnder } from '../suites/masking';

type Withheld = Both<Restrictions | null>;

/** What the policies, as they are now, withhold from a reader. */
export async function withheldOf({ ends }: FrozenWorkflow, role: Role): Promise<Withheld> {
  return (await withheldFrom(role)).between(ends);
}

export function messageFor({ source, target }: Withheld): (text: string) => string {
  return (text) => (source || target ? withholdMessage(text) : text);
}

export interface TableMasking {
  /** A column masked on one side is masked on both. */
  hidesColumn(name: string): boolean;
  /** Set when some custom metric's SQL could show what is withheld. */
  hidesMetrics: boolean;
  /** A default or a constraint may quote a value. */
  shownCheck(check: SchemaCheck): SchemaCheck;
}

/** Throws when the reader may not see one of the tables at all. */
export function tableMasking(
  withheld: Withheld,
  object: WorkflowObject,
  plan: TablePlan | undefined,
): TableMasking {
  // Without a plan, nothing of the tables is stored.
  if (!plan) return { hidesColumn: () => true, hidesMetrics: true, shownCheck: (check) => check };
  const tables = bothSides((side) => plan.sides[side].table);
  const restrictions = restrictionsOn(tables, withheld) ?? withheld;
  for (const side of sides) refuseDenied(restrictions[side], tables[side], side);
  const hidden = mapColumns(tables, plan.spec).filter(
    (column) =>
      sides.some((side) => isMasked(restrictions[side], tables[side], column[side]?.name ?? '')) ||
      normalizationReveals(
        plan.spec.adjustments,
        bothSides((side) => column[side] ?? null),
        restrictions,
        tables,
      ),
  );
  const queries = sides.flatMap((side) => object.customMetrics[side].flatMap(({ metrics }) => metrics));
  const [table, targetTable] = [tables.source.label, tables.target.label];
  const { finding } = maskingUnder({ tables: [{ table, targetTable }] }, restrictions);
  return {
    shownCheck(check) {
      const { criterion: kind, column, detail } = check;
      if (!isStructural(kind) || detail === null) return check;
      const shown = finding({ kind, severity: 'FAIL', table, object: column ?? '', detail, fixSql: null });
      return { ...check, detail: shown.detail };
    },
    hidesColumn: (name) => hidden.some((column) => column.name === name),
    hidesMetrics: queries.some(({ query }) =>
      mayReveal(query?.replaceAll('col_name', '') ?? '', restrictions, tables),
    ),
  };
}
