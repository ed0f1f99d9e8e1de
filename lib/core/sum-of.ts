export function sumOf<T>(items: readonly T[], numberOf: (item: T, index: number) => number): number {
  return items.reduce((sum, item, index) => sum + numberOf(item, index), 0);
}
