/** Assembles a script of changes that someone runs later, with the database's own client. */
import type { Column, Reference, TableShape } from '../../core/table';
import { isNull, type Present, type Value } from '../../core/values/value';
import type { Assignment } from '../connector';
import { RowError } from '../row-error';
import type { Dialect } from './dialect';
import { refOf, tableSql } from './reads';
import { keptColumns } from './writes';

/** A change that does nothing unless its row still holds `key` and `expected`. An insert does nothing if `key` is taken. */
export interface GuardedChange {
  kind: 'insert' | 'update' | 'delete';
  key: Assignment[];
  expected: Assignment[];
  values: Assignment[];
  /** It does nothing while a row refers to its row by one of these. */
  unlessReferredBy: Reference[];
}

export interface ScriptWriter {
  /** The command line that runs a script and stops at its first error. */
  command: string;
  /** Fixes how literals are read, and starts the transaction. */
  opening: string[];
  statement(table: TableShape, change: GuardedChange): string;
}

export interface ScriptDialect extends Pick<ScriptWriter, 'command'> {
  settings: string[];
  /** Conditions that all hold only if the column has exactly this value; undefined if that cannot be tested. */
  holds(column: Column, ref: string, value: Present): string[] | undefined;
  /** Set where the client would bend the dialect's own literal. */
  literal?(value: Value, column: Column): string;
}

/** The test of a key: the first condition finds rows by an index, the second drops those that are only similar. */
export function holdsAsKey(
  dialect: Dialect,
  column: Column,
  ref: string,
  value: Present,
): string[] | undefined {
  const uses = dialect.failsSearch?.(value, column)
    ? (['ordered'] as const)
    : (['searched', 'ordered'] as const);
  const tests = uses.map((use) => {
    const operand = dialect.operand(value, column, use);
    const sameBytes = use === 'ordered' ? dialect.sameBytes?.(value, column, ref) : undefined;
    if (sameBytes) return sameBytes;
    return operand && `${dialect[use](column, ref)} = ${operand}`;
  });
  return tests.every((test) => test !== undefined) ? tests : undefined;
}

export function scriptWriter(dialect: Dialect, script: ScriptDialect): ScriptWriter {
  const literalOf = ([column, value]: Assignment): string =>
    script.literal?.(value, column) ?? dialect.literal(value, column);

  function conditionOf(table: TableShape, { key, expected, unlessReferredBy }: GuardedChange): string {
    const testsOf = ([column, value]: Assignment): string[] | undefined => {
      const ref = dialect.quote(column.name);
      return isNull(value) ? [`${ref} IS NULL`] : script.holds(column, ref, value);
    };
    const keyTests = key.flatMap((part) => {
      const tests = testsOf(part);
      if (!tests) throw new RowError('row', `The target column "${part[0].name}" cannot hold this key.`);
      return tests;
    });
    const unreferred = unlessReferredBy.map(({ from, columns, referencedColumns, only }) => {
      const referenced = table.columns.filter(({ name }) => referencedColumns.includes(name));
      const joins = referenced.map((column) => {
        const pointer = dialect.quote(columns[referencedColumns.indexOf(column.name)] ?? '');
        return `${refOf(dialect, table, column)} = rowproof_child.${pointer}`;
      });
      if (only) joins.push(only);
      return `NOT EXISTS (SELECT 1 FROM ${tableSql(dialect, from)} rowproof_child WHERE ${joins.join(' AND ')})`;
    });
    const exact = expected.flatMap((part) => testsOf(part)?.at(-1) ?? []);
    return [...new Set([...keyTests, ...exact, ...unreferred])].join(' AND ');
  }

  return {
    command: script.command,
    opening: [...script.settings, dialect.begin],
    statement(table, change) {
      const [name, condition] = [tableSql(dialect, table), conditionOf(table, change)];
      const columns = change.values.map(([column]) => column);
      switch (change.kind) {
        case 'delete':
          return `DELETE FROM ${name} WHERE ${condition}`;
        case 'update': {
          const assignments = change.values.map((one) => `${dialect.quote(one[0].name)} = ${literalOf(one)}`);
          return `${dialect.update} ${name} SET ${[...assignments, ...keptColumns(dialect, table, columns)].join(', ')} WHERE ${condition}`;
        }
        case 'insert': {
          const names = columns.map((column) => dialect.quote(column.name)).join(', ');
          const identity = columns.some(({ insertOnly }) => insertOnly);
          return (
            `${dialect.insertInto(name, names, identity)} SELECT ${change.values.map(literalOf).join(', ')} ` +
            `FROM (SELECT 1) one WHERE NOT EXISTS (SELECT 1 FROM ${name} WHERE ${condition})`
          );
        }
      }
    },
  };
}
