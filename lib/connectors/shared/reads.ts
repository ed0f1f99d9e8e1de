/** Assembles the statements that read a table. */
import { at } from '../../core/at';
import type { Part, TableRead } from '../../core/plan/plan';
import type { Column, Reference, TableName, TableShape } from '../../core/table';
import type { Field } from '../../core/values/batch';
import { isNull, type Row } from '../../core/values/value';
import type { KeyRange, Selection } from '../connector';
import type { Dialect } from './dialect';

export function tableSql(dialect: Dialect, { schema, name }: TableName): string {
  return `${dialect.quote(schema)}.${dialect.quote(name)}`;
}

/** Always qualified, because ORDER BY would take a bare name for the output column of that name. */
export function refOf(dialect: Dialect, table: TableName, column: Column): string {
  return column.expression
    ? `(${column.expression})`
    : `${dialect.quote(table.name)}.${dialect.quote(column.name)}`;
}

export function keyFieldsOf(read: TableRead): Field[] {
  return read.key.map((index) => at(read.fields, index));
}

export function keyColumnsOf(read: TableRead): Column[] {
  return keyFieldsOf(read).map(({ column }) => column);
}

export function keySql(dialect: Dialect, read: TableRead, use: 'searched' | 'ordered'): string[] {
  return keyColumnsOf(read).map((column) => dialect[use](column, refOf(dialect, read.table, column)));
}

/** Undefined when the table could not hold the key. */
export function operandsOf(
  dialect: Dialect,
  read: TableRead,
  key: Row,
  use: 'searched' | 'ordered',
  columns = keyColumnsOf(read),
): string[] | undefined {
  const operands = columns.map((column, part) => {
    const value = at(key, part);
    return isNull(value) ? undefined : dialect.operand(value, column, use);
  });
  return operands.every((operand) => operand !== undefined) ? operands : undefined;
}

function tuple(parts: readonly string[]): string {
  return parts.length === 1 ? at(parts, 0) : `(${parts.join(', ')})`;
}

export function keyIn(
  dialect: Dialect,
  read: TableRead,
  keys: readonly Row[],
  wanted: 'searched' | 'ordered',
): string {
  const columns = keyColumnsOf(read);
  const failsSearch = (key: Row): boolean =>
    key.some((value, part) => !isNull(value) && dialect.failsSearch?.(value, at(columns, part)));
  const use = wanted === 'searched' && dialect.failsSearch && keys.some(failsSearch) ? 'ordered' : wanted;
  const [only] = columns.length === 1 ? columns : [];
  const listed: string[] = [];
  for (const key of keys) {
    const value = key[0];
    if (only && value) {
      const operand = isNull(value) ? undefined : dialect.operand(value, only, use);
      if (operand !== undefined) listed.push(operand);
    } else {
      const operands = operandsOf(dialect, read, key, use, columns);
      if (operands) listed.push(tuple(operands));
    }
  }
  if (listed.length === 0) return '1 = 0';
  const left = tuple(keySql(dialect, read, use));
  if (listed.length === 1) return `${left} = ${listed.join()}`;
  if (!only) return `${left} IN (${dialect.rowListPrefix}${listed.join(', ')})`;
  return `${left} ${dialect.among?.(only, listed) ?? `IN (${listed.join(', ')})`}`;
}

function boundOperands(dialect: Dialect, read: TableRead, key: Row): string[] {
  const operands = operandsOf(dialect, read, key, 'ordered');
  if (!operands) throw new Error('A key that the table cannot hold was used as a bound');
  return operands;
}

function bound(dialect: Dialect, read: TableRead, key: Row, operator: '>' | '<='): string {
  const columns = keySql(dialect, read, 'ordered');
  const operands = boundOperands(dialect, read, key);
  if (dialect.seekCollation) {
    const collated = operands.map((operand) => `${operand} COLLATE ${dialect.seekCollation}`);
    return `${tuple(keySql(dialect, read, 'searched'))} ${operator} ${tuple(collated)}`;
  }
  if (dialect.seeksByRow) return `${tuple(columns)} ${operator} ${tuple(operands)}`;
  return columns.reduceRight((rest, column, part) => {
    const operand = at(operands, part);
    return rest === ''
      ? `${column} ${operator} ${operand}`
      : `(${column} ${operator.charAt(0)} ${operand} OR (${column} = ${operand} AND ${rest}))`;
  }, '');
}

/**
 * A seek by row ends only where the first column passes its bound, so each range inside one large
 * group would walk the rest of the group. Leading parts that both ends share are therefore equated.
 */
function bounds(dialect: Dialect, read: TableRead, { after, through }: KeyRange): string[] {
  if (after && through && read.key.length > 1 && dialect.seeksByRow && !dialect.seekCollation) {
    const first = at(boundOperands(dialect, read, after), 0);
    if (first === at(boundOperands(dialect, read, through), 0)) {
      return [
        `${at(keySql(dialect, read, 'ordered'), 0)} = ${first}`,
        ...bounds(
          dialect,
          { ...read, key: read.key.slice(1) },
          { after: after.slice(1), through: through.slice(1) },
        ),
      ];
    }
  }
  return [
    ...(after ? [bound(dialect, read, after, '>')] : []),
    ...(through ? [bound(dialect, read, through, '<=')] : []),
  ];
}

function keyConditions(dialect: Dialect, read: TableRead, keys: KeyRange | 'null'): string[] {
  // Tested as it is, a composite value with a NULL inside is neither NULL nor NOT NULL.
  const nullable = keyColumnsOf(read)
    .filter((column) => column.nullable)
    .map((column) => {
      const ref = refOf(dialect, read.table, column);
      if (column.hidesNull) return `COALESCE(${dialect.searched(column, ref)}, NULL)`;
      return column.type.kind === 'opaque' ? dialect.searched(column, ref) : ref;
    });
  if (keys === 'null')
    return [nullable.length === 0 ? '1 = 0' : `(${nullable.map((ref) => `${ref} IS NULL`).join(' OR ')})`];
  return [...nullable.map((ref) => `${ref} IS NOT NULL`), ...bounds(dialect, read, keys)];
}

function partCondition(dialect: Dialect, table: TableShape, { fields, ...range }: Part): string {
  const read = { table, fields, key: fields.map((_, index) => index) };
  const inRange = keyConditions(dialect, read, range).join(' AND ');
  const withNulls = !range.after && fields.some(({ column }) => column.nullable);
  return withNulls ? `(${inRange} OR ${keyConditions(dialect, read, 'null').join('')})` : inRange;
}

export function selectWord({ modifiers }: TableShape): string {
  return modifiers?.select ? `SELECT ${modifiers.select}` : 'SELECT';
}

function readTableSql(dialect: Dialect, table: TableShape): string {
  return `${tableSql(dialect, table)}${table.modifiers?.object ? ` ${table.modifiers.object}` : ''}`;
}

export function fromSql(dialect: Dialect, read: TableRead, { keys, among }: Selection): string {
  const conditions = [
    ...(read.where ? [`(${read.where})`] : []),
    ...(read.part && !among ? [partCondition(dialect, read.table, read.part)] : []),
    ...(keys ? keyConditions(dialect, read, keys) : []),
    ...(among ? [keyIn(dialect, read, among, 'searched')] : []),
  ];
  return `FROM ${readTableSql(dialect, read.table)}${conditions.length > 0 ? ` WHERE ${conditions.join(' AND ')}` : ''}`;
}

/** Aliases keep odd column names away from the driver, and from ORDER BY. */
function selectList(dialect: Dialect, table: TableName, fields: readonly Field[]): string {
  return fields
    .map(
      (field, index) => `${dialect.select(field, refOf(dialect, table, field.column))} AS rowproof_${index}`,
    )
    .join(', ');
}

export function scanSql(
  dialect: Dialect,
  read: TableRead,
  selection: Selection,
  order: 'key' | 'any',
  fields = read.fields,
): string {
  const orderBy = order === 'key' ? ` ORDER BY ${keySql(dialect, read, 'ordered').join(', ')}` : '';
  const limit = selection.limit === undefined ? '' : ` LIMIT ${selection.limit}`;
  return `${selectWord(read.table)} ${selectList(dialect, read.table, fields)} ${fromSql(dialect, read, selection)}${orderBy}${limit}`;
}

/** Under a WHERE condition, one more column says whether the row meets it. */
export function lookupSql(dialect: Dialect, read: TableRead, keys: readonly Row[], lock: boolean): string {
  const inScope = read.where ? `, CASE WHEN (${read.where}) THEN 1 ELSE 0 END AS rowproof_scope` : '';
  return (
    `${selectWord(read.table)} ${selectList(dialect, read.table, read.fields)}${inScope} FROM ${readTableSql(dialect, read.table)} ` +
    `WHERE ${keyIn(dialect, read, keys, 'searched')}${lock ? dialect.lockClause : ''}`
  );
}

export function referredSql(
  dialect: Dialect,
  read: TableRead,
  keys: readonly Row[],
  reference: Reference,
): string {
  const { table } = read;
  const own = (name: string): string => `${dialect.quote(table.name)}.${dialect.quote(name)}`;
  const child = (name: string): string => `rowproof_child.${dialect.quote(name)}`;
  // SQLite compares in the collation of the left side, and a foreign key in that of the parent.
  const conditions = reference.columns.map(
    (name, index) => `${own(at(reference.referencedColumns, index))} = ${child(name)}`,
  );
  if (reference.only) conditions.push(reference.only);
  if (reference.from.schema === table.schema && reference.from.name === table.name) {
    // A row that refers to itself takes no other row with it.
    conditions.push(
      `(${reference.referencedColumns.map((name) => `${child(name)} IS NULL OR ${child(name)} <> ${own(name)}`).join(' OR ')})`,
    );
  }
  return (
    `SELECT ${selectList(dialect, table, keyFieldsOf(read))} FROM ${tableSql(dialect, table)} WHERE ${keyIn(dialect, read, keys, 'searched')} ` +
    `AND EXISTS (SELECT 1 FROM ${tableSql(dialect, reference.from)} rowproof_child WHERE ${conditions.join(' AND ')})`
  );
}

export function largestSql(dialect: Dialect, table: TableShape, column: Column): string {
  const ref = refOf(dialect, table, column);
  return `SELECT ${selectList(dialect, table, [{ column }])} FROM ${tableSql(dialect, table)} WHERE ${ref} IS NOT NULL ORDER BY ${ref} DESC LIMIT 1`;
}
