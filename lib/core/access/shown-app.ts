/** An app's rules and queries without the values that they hold of masked columns. */
import type { Dataset, Definition, Query } from '../apps/definition';
import { checksOf, columnsOf, isReferenced, type Rule, type TreeNode } from '../rules/rule';
import {
  hasLiteral,
  hidesColumn,
  holdsHidden,
  mentions,
  readsSecret,
  secretsNamedIn,
  secretsOf,
} from './literals';
import { MASK } from './mask';
import type { Restrictions } from './policy';

/** By names alone, so that it holds too for a rule that does not compile, or whose database is away. */
export function isHiddenRule(
  rule: Rule,
  datasets: readonly Dataset[],
  restrictions: Restrictions | null,
): boolean {
  if (!restrictions) return false;
  const hides = (dataset: Dataset | undefined, column: string): boolean =>
    dataset !== undefined && hidesColumn(secretsOf(restrictions, dataset.table), column);
  const own = datasets.find(({ id }) => id === rule.datasetId);
  return [rule, ...(rule.tree ? checksOf(rule.tree) : [])].some(
    (check) =>
      columnsOf(check).some((column) => hides(own, column)) ||
      hides(
        datasets.find((dataset) => isReferenced(dataset, check)),
        check.reference?.column ?? '',
      ),
  );
}

export function withoutValues(rule: Rule): Rule {
  const visit = (node: TreeNode): TreeNode => ({
    ...node,
    parameter: node.parameter && MASK,
    children: node.children?.map(visit),
  });
  const { parameter, message, tree } = rule;
  return {
    ...rule,
    parameter: parameter ? MASK : null,
    message: message ? MASK : null,
    tree: tree && visit(tree),
  };
}

/** A query reads what its tables, its datasets and the queries beneath it do, under whatever names they give that. */
function hiddenQueries({ datasets, queries }: Definition, restrictions: Restrictions | null): Query[] {
  if (!restrictions) return [];
  const reads = (query: Query, nodes: readonly { technicalId: string }[]): boolean =>
    nodes.some(({ technicalId }) => mentions(query.sql, technicalId));
  const textOf = (query: Query): string => {
    const beneath = new Set([query]);
    for (const upper of beneath) for (const other of queries) if (reads(upper, [other])) beneath.add(other);
    return [...beneath].map(({ sql }) => sql).join('\n');
  };
  return queries.filter((query) => {
    if (!hasLiteral(query.sql)) return false;
    const text = textOf(query);
    const ofDatasets = datasets
      .filter(({ technicalId }) => mentions(text, technicalId))
      .map(({ table, technicalId }) => ({ ...secretsOf(restrictions, table), labels: [technicalId] }));
    return [...secretsNamedIn(text, restrictions), ...ofDatasets].some((one) => readsSecret(text, one));
  });
}

function hiddenParts(definition: Definition, restrictions: Restrictions | null): string[] {
  const rules = definition.rules.filter((rule) => isHiddenRule(rule, definition.datasets, restrictions));
  return [...rules, ...hiddenQueries(definition, restrictions)].map(({ id }) => id);
}

/** Gives a part as it is shown. That is never run. */
export function partShower(
  definition: Definition,
  restrictions: Restrictions | null,
): <Part extends { id: string }>(part: Part) => Part {
  const hidden = new Set(hiddenQueries(definition, restrictions).map(({ id }) => id));
  return (part) => (hidden.has(part.id) ? { ...part, sql: MASK } : part);
}

/** A part is hidden for what it reads, which an edit of a dataset or of another query may change. */
export function refuseUncovering(
  before: Definition,
  after: Definition,
  restrictions: Restrictions | null,
): void {
  const [was, is] = [hiddenParts(before, restrictions), hiddenParts(after, restrictions)];
  const quoting = [
    ...after.rules.filter((rule) => JSON.stringify(withoutValues(rule)).includes(MASK)),
    ...after.queries,
  ];
  if (quoting.some(({ id }) => was.includes(id) && !is.includes(id)))
    throw holdsHidden('A rule or a query that depends on this');
}
