import type { TableRead } from '../../core/plan/plan';
import type { Column, ColumnType, TableName } from '../../core/table';
import type { Field } from '../../core/values/batch';
import type { Measure, Measuring } from '../measuring';
import type { Dialect } from './dialect';
import { fromSql, refOf, selectWord } from './reads';

export interface Aggregate {
  sql: string;
  field: Field;
}

function resultOf(type: ColumnType): Field {
  return { column: { name: 'result', nativeType: '', type, nullable: true, sortable: true, storage: {} } };
}

const NUMBER = resultOf({ kind: 'decimal', scale: null });
const TEXT = resultOf({ kind: 'text', length: null });

export function aggregateOf(
  dialect: Dialect,
  measuring: Measuring,
  table: TableName,
  measure: Measure,
): Aggregate | undefined {
  const number = (sql: string | undefined): Aggregate | undefined =>
    sql === undefined ? undefined : { sql, field: NUMBER };
  const ref = (column: Column): string => refOf(dialect, table, column);
  switch (measure.kind) {
    case 'rows':
      return number('COUNT(*)');
    case 'count':
      return number(`COUNT(${ref(measure.column)})`);
    case 'distinct':
      return number(`COUNT(DISTINCT ${measuring.distinct(measure.column, ref(measure.column))})`);
    case 'trace':
      return number(measuring.trace(measure.column, ref(measure.column)));
    case 'sum':
    case 'variance':
      return number(measuring[measure.kind](measure.column, ref(measure.column), measure.guard));
    case 'min':
    case 'max': {
      const field = { column: measure.column };
      const sql = measuring.extreme(measure.kind === 'min' ? 'MIN' : 'MAX', field.column, ref(field.column));
      return sql === undefined ? undefined : { sql: dialect.select(field, sql), field };
    }
    case 'custom':
      return { sql: `(${measure.sql})`, field: TEXT };
  }
}

export function measureSql(dialect: Dialect, read: TableRead, aggregates: readonly Aggregate[]): string {
  const list = aggregates.map(({ sql }, index) => `${sql} AS rowproof_${index}`).join(', ');
  return `${selectWord(read.table)} ${list} ${fromSql(dialect, read, {})}`;
}
