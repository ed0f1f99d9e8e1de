/** The foreign keys among the tables of one repair, and what a fix does to the values at their ends. */
import { at } from '../at';
import { groupBy } from '../group-by';
import type { TableRead } from '../plan/plan';
import type { Reference, TableName, TableShape } from '../table';
import { isNull, type Row } from '../values/value';
import { orderedComponents } from './components';
import type { Fix } from './decide-fix';
import type { Reach } from './reach';
import { signatureOf } from './untangle';

/** `pointer` and `pointee` are places in the rows of `child` and of `parent`, which may be one table. */
export interface Link {
  id: number;
  reference: Reference;
  parent: TableRead;
  child: TableRead;
  pointer: number[];
  pointee: number[];
}

export function placesOf({ fields }: TableRead, names: readonly string[]): number[] {
  return names.map((name) => fields.findIndex(({ column }) => column.name === name));
}

export function linksAmong(tables: readonly { read: TableRead; reach: Reach }[]): Link[] {
  const nameOf = ({ schema, name }: TableName): string => JSON.stringify([schema, name]);
  const named = new Map(tables.map(({ read }) => [nameOf(read.table), read]));
  const links: Link[] = [];
  for (const { read: parent, reach } of tables) {
    for (const reference of reach.references) {
      const { from, within = from, columns, referencedColumns } = reference;
      const child = named.get(nameOf(from)) ?? named.get(nameOf(within));
      if (!child || columns.length !== referencedColumns.length) continue;
      const [pointer, pointee] = [placesOf(child, columns), placesOf(parent, referencedColumns)];
      if (![...pointer, ...pointee].includes(-1))
        links.push({ id: links.length, reference, parent, child, pointer, pointee });
    }
  }
  return links;
}

export function linksOf(read: TableRead, links: readonly Link[]): Link[] {
  return links.filter(({ parent, child }) => parent === read || child === read);
}

/** The tables of a cycle come side by side, in no particular order. */
export function parentsFirst<T extends { read: TableRead }>(
  tables: readonly T[],
  links: readonly Link[],
): T[] {
  const byRead = new Map(tables.map((table) => [table.read, table]));
  const byChild = groupBy(links, ({ child }) => child);
  const parentsOf = ({ read }: T): T[] =>
    (byChild.get(read) ?? []).flatMap(({ parent }) => byRead.get(parent) ?? []);
  return orderedComponents(tables, parentsOf).flat();
}

/** The values that a fix takes from these places of its row, and those that it puts there. With a NULL, they are none. */
export function moveOf(
  { fields }: TableRead,
  { kind, before, values }: Fix,
  places: number[],
): { from?: Row; to?: Row } {
  const assigned = places.map((place) => values.find(([column]) => column === at(fields, place).column)?.[1]);
  if (kind === 'update' && !assigned.some(Boolean)) return {};
  const whole = (row: Partial<Row>): Row | undefined =>
    row.every((value) => value && !isNull(value)) ? (row as Row) : undefined;
  const held = places.map((place) => before?.[place]);
  return {
    from: whole(held),
    to: kind === 'delete' ? undefined : whole(assigned.map((value, part) => value ?? held[part])),
  };
}

/** A fix may have to wait for those that give what it needs. */
export interface Ties {
  needs: string[];
  gives: string[];
}

/** By the table's foreign keys and its unique indexes. Values are folded, so there may be a tie too many. */
export function tiesOf(read: TableRead, links: readonly Link[], fix: Fix): Ties {
  const ties: Ties = { needs: [], gives: [] };
  const add = (list: string[], what: string, values: Row | undefined): unknown =>
    values && list.push(what + (signatureOf(values) ?? ''));
  for (const { id, parent, child, pointer, pointee } of links) {
    const asChild = child === read ? moveOf(read, fix, pointer) : {};
    add(ties.needs, `has ${id}`, asChild.to);
    add(ties.gives, `leaves ${id}`, asChild.from);
    const asParent = parent === read ? moveOf(read, fix, pointee) : {};
    add(ties.gives, `has ${id}`, asParent.to);
    add(ties.needs, `leaves ${id}`, asParent.from);
  }
  for (const { name, columns } of read.table.indexes.filter(({ unique }) => unique)) {
    const places = placesOf(read, columns);
    const { from, to } = places.includes(-1) ? {} : moveOf(read, fix, places);
    add(ties.needs, `frees ${read.table.label} ${name}`, to);
    add(ties.gives, `frees ${read.table.label} ${name}`, from);
  }
  return ties;
}

/** The key as it is when nothing cascades: it forbids every write that could take away a value that is referred to. */
export function forbidding({ columns }: TableShape, reference: Reference): Reference {
  const { referencedColumns, only } = reference;
  // Any column may be one that a generated column is computed from, or that moves a row out of its partition.
  const isIndirect =
    only ?? columns.some(({ name, generated }) => generated && referencedColumns.includes(name));
  const firedBy = isIndirect ? columns.map(({ name }) => name) : referencedColumns;
  return { ...reference, cascades: true, firedBy, follows: false, forbids: true };
}

/** The part of a key that refuses a write instead of acting on it. */
export function restricting(reference: Reference): Reference {
  const { cascades, firedBy, referencedColumns } = reference;
  return {
    ...reference,
    cascades: !cascades,
    firedBy: firedBy.length > 0 ? [] : referencedColumns,
    forbids: true,
  };
}
