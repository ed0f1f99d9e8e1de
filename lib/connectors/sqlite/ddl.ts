import type { DeclaredColumn, DeclaredIndex, DeclaredTable } from '../../core/structure/inventory';
import type { Column, TableName } from '../../core/table';
import { StandardDdl, words } from '../shared/ddl';
import { dialect } from './dialect';

/** SQLite changes a column or a constraint only by rebuilding its table, which is no one statement. */
class SqliteDdl extends StandardDdl {
  protected override lengthFunction = 'length';

  override typeFor(column: Column): string | undefined {
    const { kind } = column.type;
    return kind === 'binary' ? 'blob' : kind === 'array' ? 'json' : (super.typeFor(column) ?? 'text');
  }

  protected override table({ name }: TableName): string {
    return dialect.quote(name);
  }

  protected columnSql({
    name,
    nativeType,
    nullable,
    counter,
    generation,
    default: sql,
  }: DeclaredColumn): string {
    if (counter) return `${dialect.quote(name)} INTEGER PRIMARY KEY AUTOINCREMENT`;
    const filler = generation ? `AS (${generation})` : sql && `DEFAULT (${sql})`;
    return words(dialect.quote(name), nativeType !== 'any' && nativeType, !nullable && 'NOT NULL', filler);
  }

  createTable(table: DeclaredTable): string {
    const key = table.indexes.find(({ primary }) => primary);
    const alone = key?.parts.length === 1 ? key.parts[0]?.column : undefined;
    const columns = table.columns.map((column) =>
      column.name === alone ? column : { ...column, counter: undefined },
    );
    const keySql =
      key && !columns.some(({ counter }) => counter) ? `PRIMARY KEY ${this.partsSql(key.parts)}` : undefined;
    return [
      this.tableSql({ ...table, columns }, [keySql]),
      ...table.indexes.flatMap((index) => this.addIndex(table, index) ?? []),
    ].join(';\n');
  }

  /** The rows that are there can only be given a constant. */
  override addColumn(table: TableName, column: DeclaredColumn): string | undefined {
    const isConstant = /^(?:X?'.*'|[-\d.]+|true|false|)$/is.test(column.default ?? '');
    return isConstant && !column.counter ? super.addColumn(table, column) : undefined;
  }

  addIndex(
    table: DeclaredTable,
    { name, primary, unique, method, parts, where, countsNull }: DeclaredIndex,
  ): string | undefined {
    if (primary || countsNull || (method !== 'btree' && method !== 'hash')) return undefined;
    return words(
      'CREATE',
      unique && 'UNIQUE',
      `INDEX ${dialect.quote(name)} ON ${this.table(table)}`,
      this.partsSql(parts),
      where && `WHERE ${where}`,
    );
  }

  alterColumn(): undefined {
    return undefined;
  }

  override addForeignKey(): undefined {
    return undefined;
  }

  override addCheck(): undefined {
    return undefined;
  }
}

export const ddl = new SqliteDdl(dialect);
