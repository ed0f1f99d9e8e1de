/** Assembles the statements that read a dataset with its marks. */
import { limits } from '../../../core/apps/limits';
import { MASK } from '../../../core/access/mask';
import type { Condition } from '../../../core/rules/compile';
import type { Column, TableShape } from '../../../core/table';
import type { RuleDialect } from '../../querying';
import { tableSql } from '../reads';
import { ConditionSql } from './condition-sql';

/** A table as one role reads it. */
export interface Relation {
  shape: TableShape;
  /** The columns that are not masked. No statement reads any other. */
  visible: Column[];
  /** Empty when rows are told apart by their place. */
  key: Column[];
}

export interface RowSelection {
  /** Only rows that fail at least one of these. */
  failing?: Condition[];
  search?: string;
  equal?: { column: Column; value: string };
  /** SQL that names the table by its own name. */
  where?: string;
}

export interface PageSelection extends RowSelection {
  sort?: { column: Column; descending: boolean };
  limit: number;
  offset: number;
}

const PAGE = 'rowproof_page';
const PLACE = 'rowproof_place';

/** Rows that tie in this order are alike in every cell, so it does not matter which gets which place. */
function byEveryCell(dialect: RuleDialect, visible: Column[], sql: ConditionSql): string[] {
  return visible.flatMap((column) => [
    `${sql.ref(column)} IS NULL`,
    dialect.identity(column, sql.ref(column)) ?? dialect.text(column, sql.ref(column)),
  ]);
}

function sourceSql(dialect: RuleDialect, { shape, visible, key }: Relation, sql: ConditionSql): string {
  const table = `${tableSql(dialect.base, shape)} ${sql.alias}`;
  if (key.length > 0) return table;
  const order = byEveryCell(dialect, visible, sql);
  const place = `ROW_NUMBER() OVER (${order.length > 0 ? `ORDER BY ${order.join(', ')}` : ''}) AS ${PLACE}`;
  return `(SELECT ${[...visible.map((column) => sql.ref(column)), place].join(', ')} FROM ${table}) ${sql.alias}`;
}

/** The parts of a composite key are joined by commas, and escaped so that no two keys read alike. */
function rowIdSql(dialect: RuleDialect, { key }: Relation, sql: ConditionSql): string {
  const { literal } = dialect;
  if (key.length === 0) return dialect.integerText(`${sql.alias}.${PLACE}`);
  const parts = key.map((column) => {
    const text = dialect.text(column, sql.ref(column));
    const escaped =
      key.length === 1 || (column.type.kind === 'integer' && !column.type.holdsAnyCell)
        ? text
        : `REPLACE(REPLACE(${text}, ${literal('\\')}, ${literal('\\\\')}), ',', ${literal('\\,')})`;
    return column.nullable ? `COALESCE(${escaped}, ${literal('\\N')})` : escaped;
  });
  return parts.length === 1 ? parts.join() : dialect.concat(parts.flatMap((part) => ["','", part]).slice(1));
}

function flagsSql(dialect: RuleDialect, conditions: Condition[], sql: ConditionSql): string {
  const flags = conditions.map((condition) => `CASE WHEN ${sql.holds(condition)} THEN '0' ELSE '1' END`);
  return dialect.concat(["''", ...flags]);
}

/** The joins and the WHERE of a selection. */
function selectionSql(
  dialect: RuleDialect,
  relation: Relation,
  selection: RowSelection,
  sql: ConditionSql,
): string {
  const { failing, search, equal, where } = selection;
  const shown = (column: Column): string => dialect.shown(column, sql.ref(column));
  const any = (tests: string[]): string => `(${tests.join(' OR ') || '1 = 0'})`;
  const tests = [
    where,
    equal && `${shown(equal.column)} = ${dialect.literal(equal.value)}`,
    search && any(relation.visible.map((column) => dialect.searches(shown(column), search))),
    failing && any(failing.map((condition) => `NOT ${sql.holds(condition)}`)),
  ].filter(Boolean);
  return `${sql.joins}${tests.length > 0 ? `\nWHERE ${tests.join(' AND ')}` : ''}`;
}

/** Whether two rows may share the key. Left in no order, one could be on two pages and the other on none. */
function mayTie({ shape, key }: Relation): boolean {
  if (key.length === 0 || shape.rowId) return false;
  const identifies = (names: string[]): boolean =>
    names.length > 0 && names.every((name) => key.some((column) => column.name === name));
  if (!shape.hasChildren && identifies(shape.primaryKey)) return false;
  return (
    key.some(({ nullable }) => nullable) ||
    !shape.indexes.some(({ unique, columns }) => unique && identifies(columns))
  );
}

function orderSql(
  dialect: RuleDialect,
  relation: Relation,
  { sort }: PageSelection,
  sql: ConditionSql,
): string {
  const { shape, key, visible } = relation;
  // A view is given a key to spare each page a sort of all its rows.
  const breaksTies = mayTie(relation) && !(shape.isView && dialect.sortsWholeForTies);
  const sortable = (column: Column): string =>
    dialect.joinable(column, column) || dialect.identity(column, '') !== undefined
      ? sql.ref(column)
      : dialect.text(column, sql.ref(column));
  return [
    ...(sort ? [`${sortable(sort.column)}${sort.descending ? ' DESC' : ''}`] : []),
    ...(key.length > 0 ? key.map((column) => sql.ref(column)) : [`${sql.alias}.${PLACE}`]),
    ...(breaksTies ? byEveryCell(dialect, visible, sql) : []),
  ].join(', ');
}

/** One statement picks a page and checks just its rows. It yields the row id, the flags, then the visible cells. */
export function pageSql(
  dialect: RuleDialect,
  relation: Relation,
  conditions: Condition[],
  selection: PageSelection,
): string {
  const [picking, marking] = [
    new ConditionSql(dialect, relation.shape),
    new ConditionSql(dialect, relation.shape, PAGE),
  ];
  const order = orderSql(dialect, relation, selection, picking);
  const picked = [...new Set([...relation.visible, ...relation.key])].map((column) => picking.ref(column));
  if (relation.key.length === 0) picked.push(`${picking.alias}.${PLACE}`);
  const cells = [
    rowIdSql(dialect, relation, marking),
    flagsSql(dialect, conditions, marking),
    ...relation.visible.map(
      (column) => `SUBSTR(${dialect.shown(column, marking.ref(column))}, 1, ${limits.cellLength + 1})`,
    ),
  ];
  return `WITH ${PAGE} AS ${dialect.materialized}(SELECT ${picked.join(', ')}
FROM ${sourceSql(dialect, relation, picking)}${selectionSql(dialect, relation, selection, picking)}
ORDER BY ${order} LIMIT ${selection.limit} OFFSET ${selection.offset})
SELECT ${cells.map((cell, index) => `${cell} AS rowproof_cell_${index}`).join(', ')}
FROM ${PAGE} ${marking.alias}${marking.joins} ORDER BY ${order}`;
}

/** Yields each combination of flags with its number of rows. */
export function tallySql(
  dialect: RuleDialect,
  relation: Relation,
  conditions: Condition[],
  selection: RowSelection = {},
): string {
  const sql = new ConditionSql(dialect, relation.shape);
  const flags = flagsSql(dialect, conditions, sql);
  const from = `${tableSql(dialect.base, relation.shape)} ${sql.alias}${selectionSql(dialect, relation, selection, sql)}`;
  return `SELECT ${flags} AS rowproof_flags, COUNT(*) FROM ${from}${conditions.length > 0 ? ' GROUP BY 1' : ''}`;
}

export const ROW_ID = '_row_id';

/** The table as SQL nodes read it: masked cells replaced and, for a dataset, the row id added. */
export function relationSql(dialect: RuleDialect, relation: Relation, withRowId: boolean): string {
  const { quote } = dialect.base;
  const sql = new ConditionSql(dialect, relation.shape);
  const cells = relation.shape.columns.map((column) => {
    const name = withRowId && column.name.toLowerCase() === ROW_ID ? `${ROW_ID}_2` : column.name;
    return `${relation.visible.includes(column) ? sql.ref(column) : dialect.literal(MASK)} AS ${quote(name)}`;
  });
  if (!withRowId)
    return `SELECT ${cells.join(', ')} FROM ${tableSql(dialect.base, relation.shape)} ${sql.alias}`;
  return `SELECT ${cells.join(', ')}, ${rowIdSql(dialect, relation, sql)} AS ${ROW_ID} FROM ${sourceSql(dialect, relation, sql)}`;
}

/** Yields `row_id` and `rule_id` for each row that fails the rule. */
export function failuresSql(
  dialect: RuleDialect,
  relation: Relation,
  ruleId: string,
  condition: Condition,
): string {
  const sql = new ConditionSql(dialect, relation.shape);
  return `SELECT ${rowIdSql(dialect, relation, sql)} AS row_id, ${dialect.literal(ruleId)} AS rule_id
FROM ${sourceSql(dialect, relation, sql)}${selectionSql(dialect, relation, { failing: [condition] }, sql)}`;
}
