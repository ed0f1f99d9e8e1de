/**
 * The strongly connected components of a graph, each after the ones it points to.
 * This is Tarjan's algorithm with a stack of its own, because a chain can be 50,000 nodes long.
 */
export function orderedComponents<T>(nodes: readonly T[], edgesOf: (node: T) => readonly T[]): T[][] {
  type Mark = { index: number; low: number; open: boolean };
  const marks = new Map<T, Mark>();
  const open: T[] = [];
  const components: T[][] = [];

  for (const root of nodes) {
    const path: { edges: readonly T[]; next: number; depth: number; mark: Mark }[] = [];
    const enter = (node: T): void => {
      const mark = { index: marks.size, low: marks.size, open: true };
      marks.set(node, mark);
      path.push({ edges: edgesOf(node), next: 0, depth: open.push(node) - 1, mark });
    };
    if (!marks.has(root)) enter(root);

    for (let step = path.at(-1); step; step = path.at(-1)) {
      const neighbour = step.edges[step.next++];
      if (neighbour !== undefined) {
        const seen = marks.get(neighbour);
        if (!seen) enter(neighbour);
        else if (seen.open) step.mark.low = Math.min(step.mark.low, seen.index);
        continue;
      }
      path.pop();
      const parent = path.at(-1);
      if (parent) parent.mark.low = Math.min(parent.mark.low, step.mark.low);
      if (step.mark.low !== step.mark.index) continue;
      const component = open.splice(step.depth);
      for (const member of component) Object.assign(marks.get(member) ?? {}, { open: false });
      components.push(component);
    }
  }
  return components;
}
