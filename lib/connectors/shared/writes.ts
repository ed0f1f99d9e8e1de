/** Assembles the statements that change a table. Changes of one shape share a statement. */
import { at } from '../../core/at';
import type { TableRead } from '../../core/plan/plan';
import type { Column, TableShape } from '../../core/table';
import type { Row } from '../../core/values/value';
import type { Change } from '../connector';
import type { Dialect } from './dialect';
import { keyColumnsOf, keyIn, tableSql } from './reads';

export interface Statement {
  sql: string;
  /** How many rows it must match. */
  rows: number;
}

/** A batched update tests each row against the keys before it, so its cost grows with the square of this. */
const ROWS_PER_UPDATE = 50;

export function writeStatements(dialect: Dialect, read: TableRead, changes: readonly Change[]): Statement[] {
  const keyColumns = keyColumnsOf(read);
  const groups: Change[][] = [];
  let lastShape: string | undefined;
  for (const change of changes) {
    const columns = change.kind === 'delete' ? [] : change.values.map(([column]) => column);
    const shape = JSON.stringify([change.kind, columns.map(({ name }) => name)]);
    const group = groups.at(-1);
    const movesKey = columns.some((column) => keyColumns.includes(column));
    const full = change.kind === 'update' && (movesKey || group?.length === ROWS_PER_UPDATE);
    if (group && shape === lastShape && !full) group.push(change);
    else groups.push([change]);
    lastShape = shape;
  }
  return groups.map((group) => ({ sql: statementFor(dialect, read, group), rows: group.length }));
}

/** The first condition finds rows by an index; the second drops those whose key is only similar. */
function exactly(dialect: Dialect, read: TableRead, keys: Row[]): string {
  return [...new Set([keyIn(dialect, read, keys, 'searched'), keyIn(dialect, read, keys, 'ordered')])].join(
    ' AND ',
  );
}

/** Naming a column is what stops the database from rewriting it on an update. */
export function keptColumns(dialect: Dialect, table: TableShape, written: Column[]): string[] {
  return table.columns
    .filter((column) => column.autoUpdated && !written.includes(column))
    .map(({ name }) => `${dialect.quote(name)} = ${dialect.quote(name)}`);
}

function statementFor(dialect: Dialect, read: TableRead, group: Change[]): string {
  const table = tableSql(dialect, read.table);
  const keys = group.flatMap((change) => (change.kind === 'insert' ? [] : [change.key]));
  const rows = group.flatMap((change) => (change.kind === 'delete' ? [] : [change.values]));
  const columns = rows[0]?.map(([column]) => column) ?? [];
  const literals = rows.map((values) => values.map(([column, value]) => dialect.literal(value, column)));

  switch (at(group, 0).kind) {
    case 'delete':
      return `DELETE FROM ${table} WHERE ${exactly(dialect, read, keys)}`;
    case 'insert': {
      const names = columns.map(({ name }) => dialect.quote(name)).join(', ');
      const identity = columns.some(({ insertOnly }) => insertOnly);
      return `${dialect.insertInto(table, names, identity)} VALUES ${literals.map((row) => `(${row.join(', ')})`).join(', ')}`;
    }
    case 'update': {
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
