import type { Role } from '../../core/access/roles';
import { isHiddenRule, withoutValues } from '../../core/access/shown-app';
import type { Dataset, Definition } from '../../core/apps/definition';
import { limits } from '../../core/apps/limits';
import { type RuleView, ruleViewSchema } from '../../core/apps/views';
import { isRowproofError } from '../../core/errors';
import { findingOf, type RuleOutline } from '../../core/rules/compile';
import type { Rule } from '../../core/rules/rule';
import { withReader } from '../../engine/apps/app-reader';
import { compileRules } from '../../engine/apps/dataset-rules';
import type { App } from '../../store/client';
import { editionFor, findAppOf, restrictionsOn, sourceOf } from '../apps/app';
import { versioned } from '../apps/editable';
import { partOf } from '../apps/parts';
import { findDataset, inDataset } from '../datasets/rows';
import { byId, found, idSchema, pageOf, paging } from '../inputs';
import { pageFrom } from '../listing';
import { defineOperation } from '../operation';

export const byRule = byId.extend({ datasetId: idSchema.optional() });

export function toRuleView(rule: Rule, outline: RuleOutline | undefined): RuleView {
  return {
    column: null,
    parameter: null,
    message: null,
    ...versioned(rule),
    errorMessage: (outline?.finding ?? findingOf(rule)).message,
    compilable: outline ? outline.skipReason === null : null,
    skipReason: outline?.skipReason ?? null,
  };
}

/** Rules can be read and deleted while their database is away. */
async function ruleViews(
  app: App,
  role: Role,
  definition: Definition,
  dataset: Dataset,
): Promise<RuleView[]> {
  const compiled = await sourceOf(app, role, definition)
    .then((source) => withReader(source, limits.readSeconds, (reader) => compileRules(reader, dataset)))
    .catch((error: unknown) => (isRowproofError(error) ? undefined : Promise.reject(error)));
  const restrictions = await restrictionsOn(app, role);
  return definition.rules
    .filter(({ datasetId }) => datasetId === dataset.id)
    .map((rule, index) => {
      const outline = compiled?.rules[index];
      const hidden =
        outline?.skipReason === 'withheld_by_policy' || isHiddenRule(rule, definition.datasets, restrictions);
      return {
        ...toRuleView(hidden ? withoutValues(rule) : rule, outline),
        version: versioned(rule).version,
      };
    });
}

export async function findRule(
  { id, datasetId }: { id: string; datasetId?: string },
  role: Role,
): Promise<{ app: App; definition: Definition; dataset: Dataset; rule: Rule }> {
  const app = await findAppOf('rule', id);
  const { definition } = await editionFor(app, role);
  const own = definition.rules.find(
    (rule) => rule.id === id && rule.datasetId === (datasetId ?? rule.datasetId),
  );
  const rule = found(own, 'rule', id);
  return { app, definition, rule, dataset: partOf(definition.datasets, 'dataset', rule.datasetId) };
}

export const listRules = defineOperation({
  name: 'listRules',
  summary: "List a dataset's rules, with the reason for each that is skipped",
  permission: 'view',
  input: inDataset.extend(paging),
  output: pageOf(ruleViewSchema),
  async run({ datasetId, ...page }, { caller }) {
    const { app, definition, dataset } = await findDataset(datasetId, caller.role);
    return pageFrom(await ruleViews(app, caller.role, definition, dataset), page);
  },
});

export const getRule = defineOperation({
  name: 'getRule',
  summary: 'Read a rule',
  permission: 'view',
  input: byRule,
  output: ruleViewSchema,
  async run(input, { caller }) {
    const { app, definition, dataset } = await findRule(input, caller.role);
    return partOf(await ruleViews(app, caller.role, definition, dataset), 'rule', input.id);
  },
});
