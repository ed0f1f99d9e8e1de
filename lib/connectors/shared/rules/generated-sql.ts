/** The queries behind an app's two generated nodes. */
import { limits } from '../../../core/apps/limits';
import type { CompiledRule } from '../../../core/rules/compile';
import { countOf } from '../../../core/wording';
import { DatasetSql, type Relation } from './dataset-sql';
import type { RuleDialect } from './dialect';

export interface DatasetRules {
  technicalId: string;
  rules: CompiledRule[];
  relation?: Relation;
}

const RULE_COLUMNS = [
  'rule_id',
  'dataset_technical_id',
  'column_technical_id',
  'check_type',
  'parameter',
  'error_message',
  'compilable',
  'skip_reason',
];

type Cell = string | boolean | null;

export function rulesNodeSql(dialect: RuleDialect, datasets: DatasetRules[], overflow: number): string {
  const rows = datasets.flatMap(({ technicalId, rules }) =>
    rules.map(({ finding: { ruleId, column, checkType, parameter, message }, skipReason }): Cell[] => [
      ruleId,
      technicalId,
      column,
      checkType,
      parameter,
      message,
      skipReason === null,
      skipReason,
    ]),
  );
  if (overflow > 0) {
    const message = `${countOf(overflow, 'configured validation is', 'configured validations are')} not represented: an app runs at most ${limits.rules} rules, and a dataset at most ${limits.lookups} Unique and Exists in checks.`;
    rows.push(['overflow', null, null, null, String(overflow), message, false, 'overflow']);
  }
  const print = (cell: Cell): string =>
    typeof cell === 'string' ? dialect.base.quoteText(cell) : String(cell).toUpperCase();
  // A first branch with no rows gives every column its name, type and collation.
  const text = dialect.looseLiterals ? dialect.exact(print('')) : print('');
  const head = RULE_COLUMNS.map((name) => `${name === 'compilable' ? print(true) : text} AS ${name}`);
  return [
    `SELECT ${head.join(', ')} WHERE 1 = 0`,
    ...rows.map((row) => `SELECT ${row.map(print).join(', ')}`),
  ].join('\nUNION ALL ');
}

/** `rulesNode` is SQL for the other generated node, from which findings take their words. */
export function errorsNodeSql(dialect: RuleDialect, datasets: DatasetRules[], rulesNode: string): string {
  const branches = datasets.flatMap(({ relation, rules }) =>
    rules.flatMap(({ finding, condition }) =>
      relation && condition ? [new DatasetSql(dialect, relation).failures(finding.ruleId, condition)] : [],
    ),
  );
  const failures = branches.join('\n\nUNION ALL\n') || "SELECT '' AS row_id, '' AS rule_id WHERE 1 = 0";
  return `SELECT r.dataset_technical_id, f.row_id, r.rule_id, r.column_technical_id, r.check_type, r.parameter,
  r.error_message AS validation_error
FROM (
${failures}
) f
JOIN ${rulesNode} r ON r.rule_id = f.rule_id`;
}
