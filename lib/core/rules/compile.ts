/** Decides what each rule means on the tables as they are now. Connectors turn the outcome into SQL. */
import { isDenied, isMasked, type Restrictions } from '../access/policy';
import { withoutValues } from '../access/shown-app';
import type { Dataset } from '../apps/definition';
import type { Finding } from '../apps/views';
import { findByName } from '../names';
import type { Column, TableName, TableShape } from '../table';
import { isComparison, isPattern, type Operator, operators, patterns, type SkipReason } from './checks';
import { type DataType, defaultDataType } from './data-types';
import { type Operand, readOperand } from './operands';
import { writeReason } from './reasons';
import {
  type Check,
  checksOf,
  columnsOf,
  type Group,
  isReferenced,
  mapChecks,
  type Rule,
  treeOf,
  type TreeNode,
} from './rule';

export interface ResolvedDataset extends Dataset {
  shape: TableShape;
}

/** What must hold of a row. Every check is true or false, never unknown. */
export type Condition =
  | { kind: 'group'; group: Group; children: Condition[] }
  | { kind: 'required'; column: Column }
  | { kind: 'unique'; columns: Column[] }
  | { kind: 'exists'; column: Column; table: TableShape; target: Column }
  | { kind: 'compare'; column: Column; operator: Operator; operand: Operand }
  | { kind: 'pattern'; column: Column; pieces: string[]; negated: boolean };

/** A rule without its condition, as a snapshot keeps it. */
export interface RuleOutline {
  finding: Finding;
  skipReason: SkipReason | null;
  reads: { table: TableName; column: string }[];
}

export interface CompiledRule extends RuleOutline {
  /** Absent when the rule is skipped. */
  condition?: Condition;
}

/** The datasets that a rule may refer to. */
export type Others = readonly ResolvedDataset[];

export function columnOf({ shape }: ResolvedDataset, name: string): Column | undefined {
  return findByName(name, shape.columns, (column) => column.name);
}

export function typeOf({ columnTypes }: Dataset, column: Column): DataType {
  return new Map(Object.entries(columnTypes)).get(column.name) ?? defaultDataType(column);
}

function compileCheck(check: Check, dataset: ResolvedDataset, others: Others): Condition | SkipReason {
  const { checkType, parameter, reference } = check;
  const columns = columnsOf(check).map((name) => columnOf(dataset, name));
  if (!columns.every((column) => column !== undefined)) return 'unknown_column';
  const [column, second] = columns;
  if (!column) return 'missing_operand';
  if (checkType === 'unique') return { kind: 'unique', columns };
  if (second) return 'unsupported_check';
  if (checkType === 'required') return { kind: 'required', column };
  if (isPattern(checkType)) {
    if (!parameter) return 'missing_operand';
    const negated = checkType === 'not_contains';
    return { kind: 'pattern', column, pieces: patterns[checkType](parameter), negated };
  }
  if (isComparison(checkType)) {
    const savedAs = check.savedAs ?? undefined;
    const operand = readOperand(checkType, parameter ?? '', typeOf(dataset, column), savedAs);
    if (typeof operand === 'string') return operand;
    return { kind: 'compare', column, operator: operators[checkType], operand };
  }
  if (!reference) return 'missing_operand';
  const other = others.find((candidate) => isReferenced(candidate, check));
  if (!other) return 'unknown_dataset';
  const target = columnOf(other, reference.column);
  return target ? { kind: 'exists', column, table: other.shape, target } : 'unknown_column';
}

function compileNode(node: TreeNode, dataset: ResolvedDataset, others: Others): Condition | SkipReason {
  if (!node.group) return compileCheck(node as Check, dataset, others);
  const children: Condition[] = [];
  for (const child of node.children ?? []) {
    const compiled = compileNode(child, dataset, others);
    if (typeof compiled === 'string') return compiled;
    children.push(compiled);
  }
  return children.length === 0 ? 'empty_group' : { kind: 'group', group: node.group, children };
}

function readsOf(condition: Condition, own: TableName): RuleOutline['reads'] {
  const read = ({ schema, name }: TableName, column: Column): RuleOutline['reads'] => [
    { table: { schema, name }, column: column.name },
  ];
  if (condition.kind === 'group') return condition.children.flatMap((child) => readsOf(child, own));
  if (condition.kind === 'unique') return condition.columns.flatMap((column) => read(own, column));
  const referred = condition.kind === 'exists' ? read(condition.table, condition.target) : [];
  return [...read(own, condition.column), ...referred];
}

/** Whether a row fails says something of the values that the rule reads, so it is hidden with them. */
export function isWithheld(
  { reads }: Pick<RuleOutline, 'reads'>,
  restrictions: Restrictions | null,
): boolean {
  return reads.some(
    ({ table, column }) => isDenied(restrictions, table) || isMasked(restrictions, table, column),
  );
}

/** What a rule says of each row that fails it. */
export function findingOf(rule: Rule): Finding {
  const { id, checkType, reference } = rule;
  const columns = checkType === 'condition_tree' ? [] : columnsOf(rule);
  const valued = isPattern(checkType) || isComparison(checkType);
  const referred = checkType === 'exists_in' && reference ? `${reference.dataset}.${reference.column}` : null;
  const parts = {
    checkType,
    column: columns.length === 1 ? columns.join() : null,
    parameter: valued ? (rule.parameter ?? null) : columns.length > 1 ? columns.join(', ') : referred,
  };
  return { ruleId: id, ...parts, columns, message: rule.message?.trim() || writeReason(parts, 'en') };
}

export function skipped(rule: Rule, skipReason: SkipReason): CompiledRule {
  return { finding: findingOf(rule), skipReason, reads: [] };
}

export function compileRule(
  rule: Rule,
  dataset: ResolvedDataset,
  others: Others,
  restrictions: Restrictions | null,
): CompiledRule {
  const normal = normaliseRule(rule, dataset, others);
  const condition = compileNode(treeOf(normal), dataset, others);
  if (typeof condition === 'string') return skipped(normal, condition);
  const reads = readsOf(condition, dataset.shape);
  if (isWithheld({ reads }, restrictions)) return skipped(withoutValues(normal), 'withheld_by_policy');
  return { finding: findingOf(normal), skipReason: null, reads, condition };
}

/** Spells names as the database does, and values in their one form. What cannot be read stays as typed. */
export function normaliseRule(rule: Rule, dataset: ResolvedDataset, others: Others): Rule {
  const spelled = (name: string, within = dataset): string => columnOf(within, name)?.name ?? name;
  return mapChecks(rule, (check) => {
    const compiled = compileCheck(check, dataset, others);
    const other = others.find((candidate) => isReferenced(candidate, check));
    const { column, columns, reference } = check;
    return {
      column: column && spelled(column),
      columns: columns?.map((name) => spelled(name)),
      reference:
        other && reference
          ? { dataset: other.technicalId, column: spelled(reference.column, other) }
          : reference,
      ...(typeof compiled !== 'string' &&
        compiled.kind === 'compare' && { parameter: compiled.operand.value, savedAs: compiled.operand.type }),
    };
  });
}

export function referencedBy(rules: readonly Rule[], datasets: readonly Dataset[]): Dataset[] {
  const checks = rules.flatMap((rule) => checksOf(treeOf(rule)));
  return datasets.filter((dataset) =>
    checks.some((check) => check.checkType === 'exists_in' && isReferenced(dataset, check)),
  );
}
