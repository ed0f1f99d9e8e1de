import { z } from 'zod';
import { limits } from '../apps/limits';
import { nameSchema } from '../entity/definition';
import { checkTypes, type ColumnCheck, columnChecks } from './checks';
import { dataTypes } from './data-types';
import { groups, respelledNode, respelledValue } from './spelling';

export type Group = (typeof groups)[number];

/** What must hold of a row: a group with its children, or one check. */
export interface TreeNode extends Partial<Check> {
  group?: Group;
  children?: TreeNode[];
}

export function plainText(longest: number): z.ZodString {
  return z
    .string()
    .max(longest)
    .regex(/^[^\0\p{Cs}]*$/u, 'must not contain a NUL character or half a surrogate pair');
}

const checkFields = {
  column: nameSchema.nullish(),
  columns: z.array(nameSchema).max(16).nullish().describe('For `unique` over several columns'),
  parameter: z
    .preprocess(respelledValue, plainText(limits.parameterLength))
    .nullish()
    .describe('Text, a boolean or a number. Send a number of over 15 digits as text'),
  reference: z
    .strictObject({ dataset: nameSchema.describe('A technical id or an id'), column: nameSchema })
    .nullish()
    .describe('For `exists_in`'),
  savedAs: z.enum(dataTypes).nullish().describe('The type under which a comparison was saved. Set on save'),
};

export type Check = z.output<z.ZodObject<typeof checkFields>> & { checkType: ColumnCheck };

/** Spelled out level by level, so that no input can nest deeply enough to exhaust the stack. */
function nodeSchema(levels: number): z.ZodType<TreeNode> {
  const children =
    levels === 0
      ? z.never({ error: `must not nest groups more than ${limits.treeDepth} deep` })
      : z.array(nodeSchema(levels - 1)).max(limits.treeChecks);
  const node = z
    .strictObject({
      group: z.enum(groups).optional(),
      children: children.optional(),
      checkType: z.enum(columnChecks).optional(),
      ...checkFields,
    })
    .refine(
      ({ group, children, checkType }) => (checkType ? !group && !children : group !== undefined),
      'must be either {group, children} or a check with a checkType',
    );
  return z.preprocess(respelledNode, node);
}

export function checksOf(node: TreeNode): Check[] {
  return node.checkType ? [node as Check] : (node.children ?? []).flatMap(checksOf);
}

const treeSchema = nodeSchema(limits.treeDepth)
  .refine(
    (tree) => checksOf(tree).length <= limits.treeChecks,
    `must hold at most ${limits.treeChecks} checks`,
  )
  .meta({ id: 'ConditionTree' });

export const ruleFieldsSchema = z.strictObject({
  checkType: z.enum(checkTypes),
  ...checkFields,
  tree: treeSchema.nullish().describe('For `condition_tree`: what must hold of every row'),
  message: plainText(500).nullish().describe('What a finding says, in place of the usual reason'),
});

export type RuleFields = z.output<typeof ruleFieldsSchema>;
export const ruleSchema = z.object({ id: z.string(), datasetId: z.string(), ...ruleFieldsSchema.shape });
export type Rule = z.output<typeof ruleSchema>;

/** Any rule as a tree. */
export function treeOf({ checkType, tree, ...check }: RuleFields): TreeNode {
  return checkType === 'condition_tree' ? (tree ?? { group: 'AND' }) : { ...check, checkType };
}

export function columnsOf({ column, columns }: Pick<Check, 'column' | 'columns'>): string[] {
  return [...new Set([...(column ? [column] : []), ...(columns ?? [])])];
}

export function isReferenced(
  { id, technicalId }: { id: string; technicalId: string },
  { reference }: Pick<Check, 'reference'>,
): boolean {
  return [id, technicalId.toLowerCase()].includes(reference?.dataset.toLowerCase() ?? '');
}

export function mapChecks<R extends RuleFields>(rule: R, change: (check: Check) => Partial<Check>): R {
  const visit = (node: TreeNode): TreeNode =>
    node.checkType ? { ...node, ...change(node as Check) } : { ...node, children: node.children?.map(visit) };
  if (rule.checkType !== 'condition_tree') return { ...rule, ...change(rule as Check) };
  return { ...rule, tree: rule.tree && visit(rule.tree) };
}

/** The rules that fit under the ceilings, oldest first. */
export function representedRules(rules: readonly Rule[]): Rule[] {
  const lookups = new Map<string, number>();
  const fitting: Rule[] = [];
  for (const rule of rules) {
    const own = checksOf(treeOf(rule)).filter(({ checkType }) => ['unique', 'exists_in'].includes(checkType));
    const count = (lookups.get(rule.datasetId) ?? 0) + own.length;
    if (count > limits.lookups) continue;
    lookups.set(rule.datasetId, count);
    if (fitting.push(rule) === limits.rules) break;
  }
  return fitting;
}
