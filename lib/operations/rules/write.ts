import { randomUUID } from 'node:crypto';
import { isHiddenRule } from '../../core/access/shown-app';
import type { Dataset, Definition } from '../../core/apps/definition';
import { limits } from '../../core/apps/limits';
import { countOfTally } from '../../core/apps/marks';
import { previewSchema, type RuleView, ruleViewSchema } from '../../core/apps/views';
import { RowproofError } from '../../core/errors';
import { checkLabels } from '../../core/rules/checks';
import { compileRule, normaliseRule, referencedBy, skipped } from '../../core/rules/compile';
import { representedRules, type Rule, ruleFieldsSchema } from '../../core/rules/rule';
import { refuseDeniedTable, withReader } from '../../engine/apps/app-reader';
import { CheckedDataset } from '../../engine/apps/checked-dataset';
import { resolveAll } from '../../engine/apps/dataset-rules';
import type { App } from '../../store/client';
import { editApp, restrictionsOn, sourceOf } from '../apps/app';
import { changed, partEdits, partOf, replaced } from '../apps/parts';
import { findDataset, inDataset } from '../datasets/rows';
import { type Context, defineDeletion, defineOperation } from '../operation';
import { byRule, findRule, toRuleView } from './read';

function described({ checkType, column }: Rule, { technicalId }: Dataset): string {
  return `the rule "${checkLabels[checkType]}" on "${technicalId}${column ? `.${column}` : ''}"`;
}

function withheldRule(): RowproofError {
  return new RowproofError(
    'PermissionDenied',
    'The data access policy does not let your role read what this rule checks.',
  );
}

/** A rule that cannot compile is saved all the same, and answers with why it is skipped. */
async function saveRule(
  context: Context,
  { app, dataset }: { app: App; dataset: Dataset },
  typed: Rule,
  verb: string,
  place: (definition: Definition, rule: Rule) => Rule[],
): Promise<RuleView> {
  const source = await sourceOf(app, context.caller.role);
  const { rule, compiled } = await withReader(source, limits.readSeconds, async (reader) => {
    const own = await reader.resolve(dataset);
    refuseDeniedTable(source.restrictions, own.shape);
    const { resolved } = await resolveAll(reader, referencedBy([typed], source.definition.datasets));
    return {
      rule: normaliseRule(typed, own, resolved),
      compiled: compileRule(typed, own, resolved, source.restrictions),
    };
  });
  if (
    compiled.skipReason === 'withheld_by_policy' ||
    isHiddenRule(rule, source.definition.datasets, source.restrictions)
  )
    throw withheldRule();
  const { rules } = await editApp(
    context,
    app,
    rule.id,
    `${verb} ${described(rule, dataset)}`,
    (definition) => {
      partOf(definition.datasets, 'dataset', dataset.id);
      return { ...definition, rules: place(definition, rule) };
    },
  );
  return toRuleView(rule, representedRules(rules).includes(rule) ? compiled : skipped(rule, 'overflow'));
}

export const createRule = defineOperation({
  name: 'createRule',
  summary: 'Add a rule to a dataset. Its value is stored normalised',
  permission: 'configure',
  input: inDataset.extend(ruleFieldsSchema.shape),
  output: ruleViewSchema,
  async run(fields, context) {
    const place = await findDataset(fields.datasetId, context.caller.role);
    return saveRule(context, place, { id: randomUUID(), ...fields }, 'Added', ({ rules }, rule) => [
      ...rules,
      rule,
    ]);
  },
});

export const updateRule = defineOperation({
  name: 'updateRule',
  summary: 'Change a rule',
  permission: 'configure',
  input: byRule.extend(ruleFieldsSchema.partial().shape),
  output: ruleViewSchema,
  edits: partEdits('rules', 'rule'),
  async run(changes, context) {
    const place = await findRule(changes, context.caller.role);
    if (
      isHiddenRule(
        place.rule,
        place.definition.datasets,
        await restrictionsOn(place.app, context.caller.role),
      )
    )
      throw withheldRule();
    const before = { ...place.rule };
    // These are two ways to name columns, and the saved type belongs to the column that was named.
    if (changes.column && changes.column !== before.column) before.columns = before.savedAs = null;
    if (changes.columns?.length) before.column = null;
    return saveRule(context, place, changed(before, changes), 'Changed', ({ rules }, rule) =>
      replaced(rules, 'rule', rule),
    );
  },
});

export const deleteRule = defineDeletion({
  name: 'deleteRule',
  summary: 'Delete a rule',
  permission: 'configure',
  input: byRule,
  async run(input, context) {
    const { app, dataset, rule } = await findRule(input, context.caller.role);
    await editApp(context, app, rule.id, `Deleted ${described(rule, dataset)}`, (definition) => ({
      ...definition,
      rules: definition.rules.filter(({ id }) => id !== rule.id),
    }));
  },
});

export const previewRule = defineOperation({
  name: 'previewRule',
  summary: 'Count the rows that a rule would fail, without saving it',
  permission: 'configure',
  input: inDataset.extend(ruleFieldsSchema.shape),
  output: previewSchema,
  async run(fields, { caller }) {
    const { app, dataset } = await findDataset(fields.datasetId, caller.role);
    const rules = [{ id: 'preview', ...fields }];
    if (representedRules(rules).length === 0)
      return { total: null, failingRows: null, skipReason: 'overflow' as const };
    return withReader(await sourceOf(app, caller.role), limits.readSeconds, async (reader) => {
      const open = await CheckedDataset.open(reader, dataset, rules);
      const skipReason = open.checked.rules[0]?.skipReason ?? null;
      if (skipReason) return { total: null, failingRows: null, skipReason };
      const { total, failingRows, checks } = countOfTally(await open.tally(), open.checked, null);
      if (checks.failure !== null) throw new RowproofError('QUERY_FAILED', checks.failure);
      return { total, failingRows, skipReason };
    });
  },
});
