/** Rows with their marks, as both a database and a snapshot deliver them. */
import { MASK } from '../access/mask';
import type { Restrictions } from '../access/policy';
import { isWithheld, type RuleOutline } from '../rules/compile';
import type { Checks, DatasetColumn, DatasetCount, DatasetRows } from './views';

/** One character for each rule that ran, in order: 1 where the row fails it. */
export type Flags = string;

export interface MarkedRow {
  id: string;
  flags: Flags;
  cells: (string | null)[];
}

/** How many rows have each combination of flags. Any subset of the rules can be counted from it. */
export type Tally = [flags: Flags, rows: number][];

export interface Checked {
  rules: RuleOutline[];
  failure: string | null;
}

export interface RowFilter {
  failingOnly?: boolean;
  ruleId?: string;
  search?: string;
  /** With `value`, only rows in which this column reads exactly so. */
  column?: string;
  value?: string;
}

/** The rules that ran and that the reader may know of, each with its place in the flags. */
function visibleRules(
  { rules, failure }: Checked,
  restrictions: Restrictions | null,
): (RuleOutline & { place: number })[] {
  return rules
    .filter(({ skipReason }) => skipReason === null && failure === null)
    .map((rule, place) => ({ ...rule, place }))
    .filter((rule) => !isWithheld(rule, restrictions));
}

export function stateOfChecks({ rules, failure }: Checked, restrictions: Restrictions | null): Checks {
  const shown = rules.filter(
    (rule) => rule.skipReason !== 'withheld_by_policy' && !isWithheld(rule, restrictions),
  );
  return {
    rules: rules.length,
    skipped: shown.filter(({ skipReason }) => skipReason !== null).length,
    withheld: rules.length - shown.length,
    failure,
  };
}

export function countOfTally(
  tally: Tally,
  checked: Checked,
  restrictions: Restrictions | null,
): DatasetCount {
  const rules = visibleRules(checked, restrictions);
  const sum = (counts: (flags: Flags) => boolean): number =>
    tally.reduce((total, [flags, rows]) => (counts(flags) ? total + rows : total), 0);
  return {
    total: sum(() => true),
    failingRows: checked.failure ? null : sum((flags) => rules.some(({ place }) => flags[place] === '1')),
    byRule: Object.fromEntries(
      rules.map(({ finding, place }) => [finding.ruleId, sum((flags) => flags[place] === '1')]),
    ),
    checks: stateOfChecks(checked, restrictions),
  };
}

export function toItems(
  rows: readonly MarkedRow[],
  columns: readonly DatasetColumn[],
  checked: Checked,
  restrictions: Restrictions | null,
): DatasetRows['items'] {
  const rules = visibleRules(checked, restrictions);
  return rows.map(({ id, flags, cells }) => ({
    rowId: id,
    values: Object.fromEntries(
      columns.map(({ name, masked }, index) => [name, masked ? MASK : (cells[index] ?? null)]),
    ),
    findings: rules.filter(({ place }) => flags[place] === '1').map(({ finding }) => finding),
  }));
}
