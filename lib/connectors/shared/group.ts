/** Catalog rows gathered by a name, in their order. */
export function groupRows<T>(rows: readonly T[], nameOf: (row: T) => string): [T, ...T[]][] {
  const groups = new Map<string, [T, ...T[]]>();
  for (const row of rows) {
    const group = groups.get(nameOf(row));
    if (group) group.push(row);
    else groups.set(nameOf(row), [row]);
  }
  return [...groups.values()];
}

/** How many items, from the first on, meet the test. */
export function countLeading<T>(items: readonly T[], test: (item: T) => boolean): number {
  const firstFailing = items.findIndex((item) => !test(item));
  return firstFailing < 0 ? items.length : firstFailing;
}
