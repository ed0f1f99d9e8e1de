/** Assembles a script of changes that someone runs later, with the database's own client. */
import { at } from '../../core/at';
import type { Reference, TableShape } from '../../core/table';
import { isNull } from '../../core/values/value';
import type { Assignment } from '../connector';
import { RowError } from '../row-error';
import type { WriteDialect } from './write-dialect';
import { referringSql } from './writes';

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

export function scriptWriter(writing: WriteDialect): ScriptWriter {
  const dialect = writing.base;

  function conditionOf(table: TableShape, { key, expected, unlessReferredBy }: GuardedChange): string {
    const testsOf = ([column, value]: Assignment): string[] | undefined => {
      const ref = dialect.quote(column.name);
      return isNull(value) ? [`${ref} IS NULL`] : writing.holds(column, ref, value);
    };
    const keyTests = key.flatMap((part) => {
      const tests = testsOf(part);
      if (!tests) throw new RowError('row', `The target column "${part[0].name}" cannot hold this key.`);
      return tests;
    });
    const unreferred = unlessReferredBy.map((reference) => `NOT ${referringSql(dialect, table, reference)}`);
    const exact = expected.flatMap((part) => testsOf(part)?.at(-1) ?? []);
    return [...new Set([...keyTests, ...exact, ...unreferred])].join(' AND ');
  }

  return {
    command: writing.command,
    opening: [...writing.settings, writing.begin],
    statement(table, change) {
      const [name, condition] = [dialect.rowsOf(table), conditionOf(table, change)];
      const columns = change.values.map(([column]) => column);
      const literals = change.values.map(([column, value]) => writing.scriptLiteral(value, column));
      switch (change.kind) {
        case 'delete':
          return `DELETE FROM ${name} WHERE ${condition}`;
        case 'update':
          return `${writing.update(table, columns, (index) => at(literals, index))} WHERE ${condition}`;
        case 'insert':
          return (
            `${writing.insertInto(table, columns)} SELECT ${literals.join(', ')} ` +
            `FROM (SELECT 1) one WHERE NOT EXISTS (SELECT 1 FROM ${name} WHERE ${condition})`
          );
      }
    },
  };
}
