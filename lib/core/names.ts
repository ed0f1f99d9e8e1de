import type { TableEntry } from './table';

function loosely(name: string): string {
  return name.toLowerCase().replaceAll('_', '');
}

/** The item of exactly this name, else the only one that matches ignoring case and underscores. */
export function findByName<T>(name: string, items: readonly T[], nameOf: (item: T) => string): T | undefined {
  const exact = items.filter((item) => nameOf(item) === name);
  const matches = exact.length > 0 ? exact : items.filter((item) => loosely(nameOf(item)) === loosely(name));
  return matches.length === 1 ? matches[0] : undefined;
}

/**
 * Pairs names one to one. An exact pair is never taken by a loose one, and a
 * name that two others could claim pairs with neither.
 */
export function pairNames(sources: readonly string[], targets: readonly string[]): Map<string, string> {
  const targetSet = new Set(targets);
  const pairs = new Map(sources.filter((name) => targetSet.has(name)).map((name) => [name, name]));
  const freeTargets = groupLoosely(targets.filter((name) => !pairs.has(name)));
  for (const [form, [source, rival]] of groupLoosely(sources.filter((name) => !pairs.has(name)))) {
    const [target, other] = freeTargets.get(form) ?? [];
    if (source !== undefined && target !== undefined && rival === undefined && other === undefined) {
      pairs.set(source, target);
    }
  }
  return pairs;
}

function groupLoosely(names: readonly string[]): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const name of names) groups.set(loosely(name), [...(groups.get(loosely(name)) ?? []), name]);
  return groups;
}

/** Resolves what a user typed: a label, `schema.name`, or a bare name that only one schema has. */
export function findTable(name: string, tables: readonly TableEntry[]): TableEntry | undefined {
  const qualified = (table: TableEntry): string => `${table.schema}.${table.name}`;
  return (
    tables.find((table) => table.label === name) ??
    tables.find((table) => qualified(table) === name) ??
    findByName(name, tables, (table) => table.label) ??
    findByName(name, tables, qualified) ??
    findByName(name, tables, (table) => table.name)
  );
}

/** Each source table's target, by label: within the same schema first, then by bare name. */
export function pairTables(
  sources: readonly TableEntry[],
  targets: readonly TableEntry[],
): Map<string, TableEntry> {
  const pairs = new Map<string, TableEntry>();
  const namings = [
    (table: TableEntry) => table.label,
    (table: TableEntry) => `${table.schema}.${table.name}`,
    (table: TableEntry) => table.name,
  ];
  for (const nameOf of namings) {
    const taken = new Set(pairs.values());
    const left = withUniqueNames(
      sources.filter((table) => !pairs.has(table.label)),
      nameOf,
    );
    const right = withUniqueNames(
      targets.filter((table) => !taken.has(table)),
      nameOf,
    );
    for (const [sourceName, targetName] of pairNames([...left.keys()], [...right.keys()])) {
      const source = left.get(sourceName);
      const target = right.get(targetName);
      if (source && target) pairs.set(source.label, target);
    }
  }
  return pairs;
}

function withUniqueNames(
  tables: TableEntry[],
  nameOf: (table: TableEntry) => string,
): Map<string, TableEntry> {
  const byName = new Map<string, TableEntry>();
  const repeated = new Set<string>();
  for (const table of tables) {
    if (byName.has(nameOf(table))) repeated.add(nameOf(table));
    byName.set(nameOf(table), table);
  }
  for (const name of repeated) byName.delete(name);
  return byName;
}
