/** Follows a rule of a policy from its table to every copy of it, and says how each connection spells what it finds. */
import type { ColumnMapping } from '../entity/definition';
import { mayPair, plainly } from '../names';
import { type Both, otherSide, type Side, sides } from '../side';
import { overlaps, type SpelledRule } from './policy';

export interface Guarded extends SpelledRule {
  /** A location, or the id of a connection to which it clings wherever that points. */
  place: string;
  /** Null stands for every schema. */
  schema: string | null;
}

type Table = Pick<Guarded, 'place' | 'schema' | 'table'>;

/** Two tables of which one is copied from the other. */
export interface Copying {
  tables: Both<Table>;
  mapping: ColumnMapping;
}

/** What is known of locations. */
export interface Places {
  /** Whether a table of one can be reached at the other. */
  same(a: string, b: string): boolean;
  /** The schemas whose tables have gone by bare names there. */
  homesOf(place: string): string[];
}

/** `home` is the schema of a bare label. */
export function tableAt(place: string, label: string, home: string | null): Table {
  const dot = label.indexOf('.');
  return dot > 0
    ? { place, schema: label.slice(0, dot), table: label.slice(dot + 1) }
    : { place, schema: home, table: label };
}

/** The names that a column of one side may have on the other. */
export function partnersOf(column: string, side: Side, mapping: ColumnMapping): string[] {
  const pairs = Object.entries(mapping).map(([source, target]) => ({ source, target }));
  const isIt = (name: string | null): boolean => name !== null && mayPair(name, column);
  const mapped = pairs
    .filter((pair) => isIt(pair[side]) || overlaps(pair[side] ?? '', column))
    .flatMap((pair) => pair[otherSide(side)] ?? []);
  // A name that the mapping gives out is not left to pair by itself.
  const spoken = pairs.some(({ source, target }) => source === column || target === column);
  return spoken || pairs.some((pair) => isIt(pair[side])) ? mapped : [column, ...mapped];
}

/** Names that may pair begin alike. */
const headOf = ({ table }: Table): string => plainly(table).slice(0, 10);

/** Returns a function that gives what it is given, with all the copies of that, and theirs. */
export function followerOf(copyings: readonly Copying[], places: Places): (from: Guarded[]) => Guarded[] {
  const byTable = new Map<string, { copying: Copying; side: Side }[]>();
  for (const copying of copyings) {
    for (const side of sides) {
      const head = headOf(copying.tables[side]);
      byTable.set(head, [...(byTable.get(head) ?? []), { copying, side }]);
    }
  }
  const isSame = (a: Table, b: Table): boolean =>
    mayPair(a.table, b.table) &&
    (a.schema === null || b.schema === null || a.schema.toLowerCase() === b.schema.toLowerCase()) &&
    places.same(a.place, b.place);

  return (from) => {
    const found = new Map(from.map((guarded) => [keyOf(guarded), guarded]));
    // The loop also visits what it adds.
    for (const guarded of found.values()) {
      if (guarded.column === null) continue;
      for (const { copying, side } of byTable.get(headOf(guarded)) ?? []) {
        if (!isSame(guarded, copying.tables[side])) continue;
        for (const column of partnersOf(guarded.column, side, copying.mapping)) {
          const copy: Guarded = { ...copying.tables[otherSide(side)], column, copy: true };
          if (!found.has(keyOf(copy))) found.set(keyOf(copy), copy);
        }
      }
    }
    return [...found.values()];
  };
}

export function keyOf({ place, schema, table, column }: Guarded): string {
  return JSON.stringify([place, schema, table, column]);
}

/** As a rule of a policy on a connection at `location` would name it. */
export function spelledAt(
  { schema, table, column, copy }: Guarded,
  location: string,
  places: Places,
): SpelledRule {
  const atHome = schema === null || places.homesOf(location).includes(schema);
  return { table: atHome ? table : `${schema}.${table}`, column, ...(copy && { copy }) };
}
