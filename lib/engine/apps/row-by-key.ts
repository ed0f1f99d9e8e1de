import { keyIn } from '../../connectors/shared/reads';
import { findByName } from '../../core/names';
import type { TableShape } from '../../core/table';
import { isNull, type Value, valueTypeOf } from '../../core/values/value';
import type { AppReader } from './app-reader';

export type NamedKey = [column: string, value: Value][];

/** SQL that picks the rows with exactly this key; undefined when the table has no such columns. */
export function keyCondition({ dialect }: AppReader, table: TableShape, key: NamedKey): string | undefined {
  const tests = key.map(([name, value]) => {
    const column = findByName(name, table.columns, (candidate) => candidate.name);
    if (!column) return undefined;
    if (isNull(value)) return `${dialect.base.quote(column.name)} IS NULL`;
    const read = { table, fields: [{ column }], key: [0] };
    // The key of a row that this side lacks is in the other side's type.
    const own =
      value.type === 'Bytes' || column.type.holdsAnyCell
        ? value
        : { ...value, type: valueTypeOf(column.type) };
    const uses = column.type.kind === 'text' ? (['searched', 'ordered'] as const) : (['searched'] as const);
    return [...new Set(uses.map((use) => keyIn(dialect.base, read, [[own]], use)))].join(' AND ');
  });
  return tests.length > 0 && tests.every((test) => test !== undefined) ? tests.join('\n  AND ') : undefined;
}

export function rowQuery(reader: AppReader, table: TableShape, condition: string): string {
  return `SELECT *\nFROM ${reader.dialect.base.table(table)}\nWHERE ${condition}`;
}
