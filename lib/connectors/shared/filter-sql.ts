import { type EntityFilter, type FilterClause, type FilterOperation } from '../../core/entity/filter';
import { compileClause, membersOf } from '../../core/entity/replay-filter';
import { requireColumn } from '../../core/plan/map-columns';
import { type Column, isTemporal, type TableShape } from '../../core/table';
import { convertValue } from '../../core/values/convert';
import { isNull, text } from '../../core/values/value';
import type { RuleDialect } from './rules/dialect';

const OPERATORS: Partial<Record<FilterOperation, string>> = {
  Equal: '=',
  NotEqual: '<>',
  Greater: '>',
  GreaterThan: '>',
  After: '>',
  GreaterEqual: '>=',
  GreaterThanOrEqual: '>=',
  Less: '<',
  LessThan: '<',
  Before: '<',
  LessEqual: '<=',
  LessThanOrEqual: '<=',
};

/** Undefined unless the column's type holds the operand exactly: a rounded one would select other rows. */
function operandSql(given: string, column: Column, zone: string, { base }: RuleDialect): string | undefined {
  const value = convertValue(
    text(given),
    { type: { kind: 'text', length: null }, zone },
    { type: column.type, zone },
  );
  const isSame = compileClause({ column: column.name, operation: 'Equal', value: given }, column, zone);
  const hasOrder = isTemporal(column.type) || (column.sortable && column.type.kind !== 'dynamic');
  if (isNull(value) || !isSame(value) || !hasOrder) return undefined;
  return base.operand(value, column, 'ordered');
}

function clauseSql(
  { operation, value }: FilterClause,
  column: Column,
  zone: string,
  dialect: RuleDialect,
): string | undefined {
  const ref = dialect.base.quote(column.name);
  const ordered = dialect.base.ordered(column, ref);
  const operand = String(value);
  const matches = (not: string, ...pieces: string[]): string | undefined =>
    column.type.kind === 'text' ? `${not}(${dialect.matches(dialect.text(column, ref), pieces)})` : undefined;
  switch (operation) {
    case 'IsNull':
      return `${ref} IS NULL`;
    case 'IsNotNull':
      return `${ref} IS NOT NULL`;
    case 'Contains':
      return matches('', '', operand, '');
    case 'NotContains':
      return matches('NOT ', '', operand, '');
    case 'StartsWith':
      return matches('', operand, '');
    case 'EndsWith':
      return matches('', '', operand);
    case 'In':
    case 'NotIn': {
      const members = membersOf(value).map((member) => operandSql(member, column, zone, dialect));
      if (members.length === 0 || members.includes(undefined)) return undefined;
      return `${ordered} ${operation === 'In' ? 'IN' : 'NOT IN'} (${members.join(', ')})`;
    }
    default: {
      const sql = OPERATORS[operation] && operandSql(operand, column, zone, dialect);
      return sql && `${ordered} ${OPERATORS[operation]} ${sql}`;
    }
  }
}

/** A condition that selects the rows that the filter does; undefined when some clause has no such SQL. */
export function filterSql(
  filter: EntityFilter,
  table: TableShape,
  zone: string,
  dialect: RuleDialect,
): string | undefined {
  const clauses = filter.clauses.map((clause) =>
    clauseSql(clause, requireColumn(clause.column, table, 'source', 'the entity filter'), zone, dialect),
  );
  return clauses.includes(undefined) ? undefined : clauses.join(' AND ');
}
