import type { Column, TableName } from '../table';
import type { Expression } from './expression';
import type { Check, DeclaredColumn, DeclaredIndex, DeclaredTable, ForeignKey } from './inventory';

export type ColumnAspect = 'type' | 'nullable' | 'default' | 'counter' | 'autoUpdated';

/** Writes the statements that mend a target, from objects in its own terms. Each is undefined where the engine has none. */
export interface Ddl {
  /** It can hold a table in a schema of any name. */
  makesSchemas?: boolean;
  /** A type of its own that holds the values of another engine's column. */
  typeFor?(column: Column): string | undefined;
  /** Another engine's expression. `column` is the one whose value it gives. */
  expression?(expression: Expression, column?: Column): string | undefined;
  createTable(table: DeclaredTable): string;
  addColumn?(table: TableName, column: DeclaredColumn): string | undefined;
  /** `column` is as it should be when every finding about it is mended. */
  alterColumn?(table: TableName, column: DeclaredColumn, aspect: ColumnAspect): string | undefined;
  addIndex(table: DeclaredTable, index: DeclaredIndex, replaced?: DeclaredIndex): string | undefined;
  addForeignKey?(table: TableName, key: ForeignKey, replaced?: ForeignKey): string | undefined;
  addCheck?(table: TableName, check: Check): string | undefined;
}
