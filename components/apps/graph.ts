import { sameName } from '@/lib/core/apps/definition';
import type { AppView } from '@/lib/core/apps/views';
import { countOf } from '@/lib/core/wording';
import { appLink, withQuery } from './links';

export interface GraphNode {
  kind: 'dataset' | 'generated' | 'query';
  name: string;
  detail: string;
  href: string;
  inputs: string[];
  column: number;
  row: number;
}

type Unplaced = Omit<GraphNode, 'column' | 'row'>;

function nodesOf({ id, datasets, generated, queries }: AppView): Unplaced[] {
  const checked = datasets.flatMap(({ technicalId, ruleCount, references }) =>
    ruleCount > 0 ? [technicalId, ...references] : [],
  );
  return [
    ...datasets.map((dataset): Unplaced => ({
      kind: 'dataset',
      name: dataset.technicalId,
      detail: `Dataset · ${countOf(dataset.ruleCount, 'rule')}`,
      href: appLink(id, 'datasets', dataset.id),
      inputs: [],
    })),
    ...(generated ? (['rules', 'errors'] as const) : []).map((node): Unplaced => ({
      kind: 'generated',
      name: generated?.[node] ?? '',
      detail: 'Written by Rowproof',
      href: appLink(id, 'nodes', node),
      inputs: node === 'rules' ? [] : [...new Set([...checked, generated?.rules ?? ''])],
    })),
    ...queries.map((query): Unplaced => ({
      kind: 'query',
      name: query.technicalId,
      detail: 'SQL query',
      href: withQuery('/query', { appId: id, queryId: query.id }),
      inputs: query.inputTables,
    })),
  ];
}

/** Each node stands one column right of its furthest input. Declared inputs may go in a circle, which is cut. */
export function layOut(app: AppView): GraphNode[] {
  const nodes = nodesOf(app);
  const columns = new Map<Unplaced, number>();
  function columnOf(node: Unplaced): number {
    const known = columns.get(node);
    if (known !== undefined) return known;
    columns.set(node, 0);
    const inputs = nodes.filter(({ name }) => node.inputs.some((input) => sameName(input, name)));
    const column = Math.max(node.kind === 'query' ? 0 : -1, ...inputs.map(columnOf)) + 1;
    columns.set(node, column);
    return column;
  }
  const rows: number[] = [];
  return nodes.map((node) => {
    const column = columnOf(node);
    const row = rows[column] ?? 0;
    rows[column] = row + 1;
    return { ...node, column, row };
  });
}
