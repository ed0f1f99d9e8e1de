import type { Counters } from '../run/difference';

/** Outside programs read this sentence, so its numbers have no separators and its nouns never turn singular. */
export function breakdownOf(entityId: string, found: Counters): string {
  const rarer = [
    [found.duplicateKeysCount, 'duplicate keys'],
    [found.nullKeysCount, 'NULL keys'],
    [found.extraInTargetCount, 'extra in target'],
  ] as const;
  const parts = [
    [found.missingInTargetCount, 'only in source'],
    [found.missingInSourceCount, 'only in target'],
    [found.rowMismatchesCount, 'mismatching rows'],
    [found.schemaDifferencesCount, 'schema differences'],
    ...rarer.filter(([count]) => count > 0),
  ];
  return `Validation of entity ${entityId} found ${found.totalDifferences} difference(s): ${parts.map((part) => part.join(' ')).join(', ')}.`;
}

/** Programs are told an entity's id, and people its table. */
export function withTables(message: string, items: readonly { id: string; label: string }[]): string {
  return items.reduce(
    (text, { id, label }) => text.replaceAll(`of entity ${id}`, () => `of "${label}"`),
    message,
  );
}
