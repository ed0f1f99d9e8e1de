import { isHiddenRule, withoutValues } from '../../core/access/shown-app';
import type { Dataset } from '../../core/apps/definition';
import { isRowproofError } from '../../core/errors';
import {
  type CompiledRule,
  compileRule,
  type Others,
  referencedBy,
  type ResolvedDataset,
  skipped,
} from '../../core/rules/compile';
import { representedRules, type Rule } from '../../core/rules/rule';
import type { AppReader } from './app-reader';

export interface CompiledRules {
  rules: CompiledRule[];
  /** Why the rules cannot be run: a table that they read is gone. */
  failure: string | null;
}

/** The datasets that can be resolved, and what is wrong with the first that cannot. */
export async function resolveAll(
  reader: AppReader,
  datasets: readonly Dataset[],
): Promise<{ resolved: Others; failure: string | null }> {
  const resolved: ResolvedDataset[] = [];
  let failure: string | null = null;
  for (const dataset of datasets) {
    try {
      resolved.push(await reader.resolve(dataset));
    } catch (error) {
      if (!isRowproofError(error) || !['TABLE_NOT_FOUND', 'QUERY_FAILED'].includes(error.code)) throw error;
      failure ??= `The table "${dataset.table}" of the dataset "${dataset.technicalId}" could not be resolved.`;
    }
  }
  return { resolved, failure };
}

/** Compiles `given`, or else all of the dataset's saved rules. */
export async function compileRules(
  reader: AppReader,
  dataset: Dataset,
  given?: Rule[],
): Promise<CompiledRules> {
  const { definition, restrictions } = reader.source;
  const rules = given ?? definition.rules.filter(({ datasetId }) => datasetId === dataset.id);
  if (rules.length === 0) return { rules: [], failure: null };
  const running = given ?? representedRules(definition.rules).filter((rule) => rule.datasetId === dataset.id);
  const { resolved, failure } = await resolveAll(reader, [
    dataset,
    ...referencedBy(running, definition.datasets),
  ]);
  const own = resolved.find(({ id }) => id === dataset.id);
  const compile = (rule: Rule): CompiledRule => {
    const hidden = isHiddenRule(rule, definition.datasets, restrictions);
    if (!running.includes(rule)) return skipped(hidden ? withoutValues(rule) : rule, 'overflow');
    if (hidden) return skipped(withoutValues(rule), 'withheld_by_policy');
    return own ? compileRule(rule, own, resolved, restrictions) : skipped(rule, 'unknown_dataset');
  };
  return { rules: rules.map(compile), failure };
}
