/** Assembles the statements that change a table. Changes of one shape share a statement. */
import { at } from '../../core/at';
import type { TableRead } from '../../core/plan/plan';
import type { Column, TableShape } from '../../core/table';
import { undecodedOf } from '../../core/values/undecoded';
import { isNull, type Row, type Value } from '../../core/values/value';
import type { Assignment, Change } from '../connector';
import type { Dialect } from './dialect';
import { keyColumnsOf, keyIn, keySql, operandsOf, refOf, tableSql } from './reads';
import { type Statement, type StatementLimit, withinLimit } from './statement-limit';

/** `CASE` tests each row against the keys before it, so its cost grows with the square of this. */
const ROWS_PER_CASE = 50;
/** Up to this many rows are inserted as a plain list, where a quicker form would gain nothing. */
const LISTED_ROWS = 50;

interface Shaped {
  kind: Change['kind'];
  values?: readonly Assignment[];
}

/** Whether two changes do the same to the same columns. */
export function sameShape({ kind, values = [] }: Shaped, other: Shaped): boolean {
  return (
    kind === other.kind &&
    values.length === (other.values?.length ?? 0) &&
    values.every((assignment, index) => assignment[0].name === other.values?.[index]?.[0].name)
  );
}

/** Bytes that have no Unicode would be converted beside other text, in a `CASE` or in a list of keys. */
function standsAlone(change: Change): boolean {
  if (change.kind === 'insert') return false;
  return (
    change.key.some(undecodedOf) ||
    (change.kind === 'update' && change.values.some(([, value]) => undecodedOf(value)))
  );
}

export function writeStatements(
  dialect: Dialect,
  read: TableRead,
  changes: readonly Change[],
  limit?: StatementLimit,
): Statement[] {
  const keyColumns = keyColumnsOf(read);
  const groups: Change[][] = [];
  for (const change of changes) {
    const group = groups.at(-1);
    const full =
      change.kind === 'update' &&
      ((group?.length === ROWS_PER_CASE && !dialect.updatesFromValues) ||
        change.values.some(([column]) => keyColumns.includes(column)));
    if (group && !full && sameShape(at(group, 0), change) && ![at(group, 0), change].some(standsAlone))
      group.push(change);
    else groups.push([change]);
  }
  return groups.flatMap((group) => withinLimit(group, (some) => statementFor(dialect, read, some), limit));
}

/** The first condition finds rows by an index; the second drops those whose key is only similar. */
function exactly(dialect: Dialect, read: TableRead, keys: Row[]): string {
  const searched = keyIn(dialect, read, keys, 'searched');
  const partTest = (value: Value, part: number): string => {
    const column = at(keyColumnsOf(read), part);
    const bytes = isNull(value)
      ? undefined
      : dialect.sameBytes?.(value, column, refOf(dialect, read.table, column));
    return bytes ?? keyIn(dialect, { ...read, key: [at(read.key, part)] }, [[value]], 'ordered');
  };
  const ordered = keys[0]?.some(undecodedOf)
    ? keys[0].map(partTest).join(' AND ')
    : keyIn(dialect, read, keys, 'ordered');
  return searched === ordered ? searched : `${searched} AND ${ordered}`;
}

/** Naming a column is what stops the database from rewriting it on an update. */
export function keptColumns(dialect: Dialect, table: TableShape, written: Column[]): string[] {
  return table.columns
    .filter((column) => column.autoUpdated && !written.includes(column))
    .map(({ name }) => `${dialect.quote(name)} = ${dialect.quote(name)}`);
}

function literalsOf(dialect: Dialect, rows: (readonly Assignment[])[]): string[][] {
  return rows.map((values) => values.map(([column, value]) => dialect.literal(value, column)));
}

function insertedRows(dialect: Dialect, columns: Column[], rows: (readonly Assignment[])[]): string {
  const valuesOf = (index: number): Value[] => rows.map((values) => at(values, index)[1]);
  const selected = rows.length > LISTED_ROWS ? dialect.selectRows?.(columns, valuesOf) : undefined;
  if (selected !== undefined) return selected;
  const listed = literalsOf(dialect, rows).map((row) => `(${row.join(', ')})`);
  return `VALUES ${listed.join(', ')}`;
}

function statementFor(dialect: Dialect, read: TableRead, group: readonly Change[]): string {
  const table = tableSql(dialect, read.table);
  const keys = group.filter((change) => change.kind !== 'insert').map(({ key }) => key);
  const rows = group.filter((change) => change.kind !== 'delete').map(({ values }) => values);
  const columns = rows[0]?.map(([column]) => column) ?? [];

  switch (at(group, 0).kind) {
    case 'delete':
      return `DELETE FROM ${table} WHERE ${exactly(dialect, read, keys)}`;
    case 'insert': {
      const names = columns.map(({ name }) => dialect.quote(name)).join(', ');
      const identity = columns.some(({ insertOnly }) => insertOnly);
      return `${dialect.insertInto(table, names, identity)} ${insertedRows(dialect, columns, rows)}`;
    }
    case 'update': {
      const literals = literalsOf(dialect, rows);
      if (group.length > ROWS_PER_CASE) return updateFromValues(dialect, read, keys, columns, literals);
      const tests = keys.map((key) => keyIn(dialect, read, [key], 'ordered'));
      const assignments = columns.map(({ name }, index) => {
        const values = literals.map((row) => at(row, index));
        const cases = (): string =>
          `CASE ${values.map((value, row) => `WHEN ${at(tests, row)} THEN ${value}`).join(' ')} END`;
        return `${dialect.quote(name)} = ${new Set(values).size === 1 ? at(values, 0) : cases()}`;
      });
      const kept = keptColumns(dialect, read.table, columns);
      return `${dialect.update} ${table} SET ${[...assignments, ...kept].join(', ')} WHERE ${exactly(dialect, read, keys)}`;
    }
  }
}

/** A key that the table cannot hold is joined as NULL, and so matches no row. */
function updateFromValues(
  dialect: Dialect,
  read: TableRead,
  keys: Row[],
  columns: Column[],
  literals: string[][],
): string {
  const keyColumns = keyColumnsOf(read);
  const rows = keys.map((key, row) => {
    const operands = operandsOf(dialect, read, key, 'ordered', keyColumns) ?? key.map(() => 'NULL');
    return `(${at(literals, row).join(', ')}, ${operands.join(', ')})`;
  });
  const names = [...columns, ...keyColumns].map((_, index) => `c${index}`);
  const assignments = columns.map(({ name }, index) => `${dialect.quote(name)} = rowproof_new.c${index}`);
  const joins = keySql(dialect, read, 'ordered').map(
    (ref, part) => `${ref} = rowproof_new.c${columns.length + part}`,
  );
  return (
    `${dialect.update} ${tableSql(dialect, read.table)} SET ${[...assignments, ...keptColumns(dialect, read.table, columns)].join(', ')} ` +
    `FROM (VALUES ${rows.join(', ')}) rowproof_new (${names.join(', ')}) WHERE ${[...joins, keyIn(dialect, read, keys, 'searched')].join(' AND ')}`
  );
}
