import { encodeAs } from '../compare/key-parts';
import type { TableRead } from '../plan/plan';
import { type Column, type Reference, sameTable } from '../table';
import { isNull, NULL, type Row, type Value } from '../values/value';
import { UTC } from '../values/zone';
import { orderedComponents } from './components';
import type { Fix, FixKind } from './decide-fix';
import type { BlindSpot } from './reach';

/** One statement's worth of a fix. A fix in a cycle takes several. */
export interface Step<F extends Fix = Fix> {
  fix: F;
  kind: FixKind;
  values: Fix['values'];
  /** It comes after the fix's own step, when the row has its new key. */
  late?: boolean;
}

/** Steps that land together or not at all. */
export type Unit<F extends Fix = Fix> = Step<F>[];

/** A value that no row holds in this column, if one can be made. */
export type TemporaryValue = (column: Column) => Value | undefined;

export interface Temporaries {
  value: TemporaryValue;
  /** Rules that the references do not show, but which may make other rows follow a value. */
  blindSpots?: readonly BlindSpot[];
  /** When given, a pointer that cannot be NULL may rest on its own row, or on one of these, which stay. */
  parents?: ReadonlyMap<Reference, Row>;
}

interface Wait<F> {
  on: F;
  /** How to do without waiting, should the wait be part of a cycle. */
  cut: () => boolean;
}

export function plainUnit<F extends Fix>(fix: F): Unit<F> {
  return [{ fix, kind: fix.kind, values: fix.values }];
}

/** The foreign keys by which a table points at itself. */
export function ownReferences({ table }: TableRead, references: readonly Reference[]): Reference[] {
  return references.filter(({ from }) => sameTable(from, table));
}

/** Which fixes `untangle` must see together. The rest hold in any order that has deletes before those, and inserts after. */
export function tangleTest(read: TableRead, references: readonly Reference[]): (fix: Fix) => boolean {
  const own = ownReferences(read, references);
  const names = new Set([
    ...read.table.indexes.flatMap(({ unique, columns }) => (unique ? columns : [])),
    ...own.flatMap(({ columns, referencedColumns }) => [...columns, ...referencedColumns]),
  ]);
  return ({ kind, values }) =>
    kind === 'update' ? values.some(([{ name }]) => names.has(name)) : own.length > 0;
}

/**
 * Orders fixes so that unique and self-referencing constraints hold after each one. Rows that wait
 * for each other form one unit, in which a value is first parked on NULL or a temporary value.
 */
export function untangle<F extends Fix>(
  read: TableRead,
  fixes: readonly F[],
  references: readonly Reference[],
  temporaries: Temporaries,
): Unit<F>[] {
  const columnsNamed = (names: readonly string[]): Column[] =>
    names.flatMap((name) => read.table.columns.filter((column) => column.name === name));
  const oldValue = (fix: F, column: Column): Value | undefined =>
    fix.before?.[read.fields.findIndex((field) => field.column === column)];
  const assigned = (fix: F, column: Column): Value | undefined =>
    fix.values.find(([written]) => written === column)?.[1];
  const newValue = (fix: F, column: Column): Value | undefined =>
    fix.kind === 'delete' ? undefined : (assigned(fix, column) ?? oldValue(fix, column));
  const touches = (fix: F, columns: Column[]): boolean =>
    fix.kind !== 'update' || columns.some((column) => assigned(fix, column));
  const isKey = (column: Column): boolean => read.key.some((index) => read.fields[index]?.column === column);

  const waits = new Map(fixes.map((fix): [F, Wait<F>[]] => [fix, []]));
  const parked = new Map<F, Map<Column, Value>>();
  const postponed = new Map<F, Map<Column, Value>>();

  const hold = (held: typeof parked, fix: F, values: Fix['values']): boolean =>
    values.length > 0 && Boolean(held.set(fix, new Map([...(held.get(fix) ?? []), ...values])));
  /** Only a column that the fix goes on to write, or to delete, may hold another value meanwhile. */
  const movable = (fix: F, column: Column): boolean =>
    !isKey(column) && (fix.kind === 'delete' || assigned(fix, column) !== undefined);

  const freeUnique = (fix: F, columns: Column[], countsNull = false): boolean => {
    if (columns.some((column) => parked.get(fix)?.has(column))) return true;
    for (const column of columns.toReversed().filter((one) => movable(fix, one))) {
      // Rows that follow a referenced value by ON UPDATE CASCADE would follow it to NULL, and stay there.
      const referenced =
        references.some(({ referencedColumns }) => referencedColumns.includes(column.name)) ||
        temporaries.blindSpots?.some(({ firedBy }) => firedBy.includes(column.name));
      const value = column.nullable && !referenced && !countsNull ? NULL : temporaries.value(column);
      if (value) return hold(parked, fix, [[column, value]]);
    }
    return false;
  };
  /** Values on which a row's pointer needs no other row of its cycle: NULL, or else those of `parent`. */
  const detached = (fix: F, pointer: Column[], parent: readonly (Value | undefined)[]): Fix['values'] => {
    const nullable = pointer.findLast((column) => column.nullable && movable(fix, column));
    if (nullable) return [[nullable, NULL]];
    return pointer.flatMap((column, part) => {
      const value = parent[part];
      return temporaries.parents && value && movable(fix, column) ? [[column, value] as const] : [];
    });
  };

  /** Calls `link` for each two fixes, or one twice, that touch the given columns and have the same value in them. */
  type End = [columns: Column[], valueOf: typeof oldValue];
  const join = (left: End, right: End, link: (left: F, right: F) => void): void => {
    const signatures = ([columns, valueOf]: End): [F, string][] =>
      fixes.flatMap((fix) => {
        const signature = touches(fix, columns) && signatureOf(columns.map((column) => valueOf(fix, column)));
        return signature ? [[fix, signature] as [F, string]] : [];
      });
    const bySignature = new Map<string, F[]>();
    for (const [fix, signature] of signatures(right))
      bySignature.set(signature, [...(bySignature.get(signature) ?? []).slice(-8), fix]);
    for (const [fix, signature] of signatures(left))
      for (const other of bySignature.get(signature) ?? []) link(fix, other);
  };

  for (const index of read.table.indexes.filter(({ unique }) => unique)) {
    const columns = columnsNamed(index.columns);
    join([columns, newValue], [columns, oldValue], (taker, holder) => {
      if (taker !== holder)
        waits.get(taker)?.push({ on: holder, cut: () => freeUnique(holder, columns, index.countsNull) });
    });
  }
  for (const reference of ownReferences(read, references)) {
    const [pointer, pointee] = [columnsNamed(reference.columns), columnsNamed(reference.referencedColumns)];
    join([pointer, newValue], [pointee, newValue], (child, parent) => {
      const itself = pointee.map((column) => newValue(child, column));
      const cut = (): boolean => hold(postponed, child, detached(child, pointer, itself));
      if (child !== parent) waits.get(child)?.push({ on: parent, cut });
    });
    // A row that points at itself waits too, because some databases refuse to delete it.
    join([pointer, oldValue], [pointee, oldValue], (child, parent) => {
      const other = temporaries.parents?.get(reference) ?? pointee.map((column) => oldValue(child, column));
      waits.get(parent)?.push({ on: child, cut: () => hold(parked, child, detached(child, pointer, other)) });
    });
  }

  return orderedComponents(fixes, (fix) => waits.get(fix)?.map(({ on }) => on) ?? []).map((members) => {
    const inside = new Set(members);
    const uncut = new Map(
      members.map((fix) => [
        fix,
        (waits.get(fix) ?? []).filter(({ on, cut }) => inside.has(on) && !cut()).map(({ on }) => on),
      ]),
    );
    const ordered = orderedComponents(members, (fix) => uncut.get(fix) ?? []).flat();
    const update = (fix: F, values: Fix['values'], late: boolean): Step<F>[] =>
      values.length === 0 ? [] : [{ fix, kind: 'update', values, late }];
    const meanwhile = (fix: F): Fix['values'] =>
      fix.values.map(([column, value]) => [column, postponed.get(fix)?.get(column) ?? value]);
    const afterwards = (fix: F): Fix['values'] =>
      fix.values.filter(([column]) => postponed.get(fix)?.has(column));
    return [
      ...ordered.flatMap((fix) => update(fix, [...(parked.get(fix) ?? [])], false)),
      ...ordered.map((fix) => ({ fix, kind: fix.kind, values: meanwhile(fix) })),
      ...ordered.flatMap((fix) => update(fix, afterwards(fix), true)),
    ];
  });
}

/** Text is folded, as a collation might fold it: a wait too many only changes the order. NULL never collides. */
export function signatureOf(values: readonly (Value | undefined)[]): string | undefined {
  const parts = values.map((value) => {
    if (!value || isNull(value)) return undefined;
    return value.type === 'Text'
      ? value.value.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase().trimEnd()
      : encodeAs('any', value, UTC);
  });
  return parts.includes(undefined) ? undefined : JSON.stringify(parts);
}
