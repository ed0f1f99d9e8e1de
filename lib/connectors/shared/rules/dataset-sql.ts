/** Assembles the statements that read a dataset with its marks. */
import { limits } from '../../../core/apps/limits';
import { MASK } from '../../../core/access/mask';
import type { Condition } from '../../../core/rules/compile';
import type { Column, TableShape } from '../../../core/table';
import { ConditionSql } from './condition-sql';
import type { RuleDialect } from './dialect';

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

export const ROW_ID = '_row_id';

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

/** Writes one statement, since it collects the joins that its conditions need. */
export class DatasetSql extends ConditionSql {
  constructor(
    dialect: RuleDialect,
    private readonly relation: Relation,
    page?: string,
  ) {
    super(dialect, relation.shape, page);
  }

  /** One statement picks a page and checks just its rows. It yields the row id, the flags, then the visible cells. */
  page(conditions: Condition[], selection: PageSelection): string {
    const { dialect, relation } = this;
    const marking = new DatasetSql(dialect, relation, PAGE);
    const orderBy = this.order(selection);
    const picked = [...new Set([...relation.visible, ...relation.key])].map((column) => this.ref(column));
    if (relation.key.length === 0) picked.push(`${this.alias}.${PLACE}`);
    const cells = [
      marking.rowId(),
      marking.flags(conditions),
      ...relation.visible.map((column) => `SUBSTR(${this.shown(column)}, 1, ${limits.cellLength + 1})`),
    ];
    const rows = `SELECT ${picked.join(', ')}\nFROM ${this.source()}${this.selected(selection)}`;
    return `WITH ${PAGE} AS ${dialect.materialized}(${dialect.base.page(rows, { ...selection, orderBy })})
SELECT ${cells.map((cell, index) => `${cell} AS rowproof_cell_${index}`).join(', ')}
FROM ${PAGE} ${this.alias}${marking.joins} ORDER BY ${orderBy}`;
  }

  /** Yields each combination of flags with its number of rows. */
  tally(conditions: Condition[], selection: RowSelection): string {
    return `SELECT ${this.flags(conditions)} AS rowproof_flags, COUNT(*) FROM ${this.from}${this.selected(selection)}${conditions.length > 0 ? ' GROUP BY 1' : ''}`;
  }

  /** The table as SQL nodes read it: masked cells replaced and, for a dataset, the row id added. */
  standIn(withRowId: boolean): string {
    const { quote, quoteText } = this.dialect.base;
    const cells = this.relation.shape.columns.map((column) => {
      const name = withRowId && column.name.toLowerCase() === ROW_ID ? `${ROW_ID}_2` : column.name;
      return `${this.relation.visible.includes(column) ? this.ref(column) : quoteText(MASK)} AS ${quote(name)}`;
    });
    if (!withRowId) return `SELECT ${cells.join(', ')} FROM ${this.from}`;
    return `SELECT ${cells.join(', ')}, ${this.rowId()} AS ${ROW_ID} FROM ${this.source()}`;
  }

  /** Yields `row_id` and `rule_id` for each row that fails the rule. */
  failures(ruleId: string, condition: Condition): string {
    return `SELECT ${this.rowId()} AS row_id, ${this.dialect.base.quoteText(ruleId)} AS rule_id
FROM ${this.source()}${this.selected({ failing: [condition] })}`;
  }

  private shown(column: Column): string {
    return this.dialect.shown(column, this.ref(column));
  }

  /** Rows that tie in this order are alike in every cell, so it does not matter which gets which place. */
  private byEveryCell(): string[] {
    return this.relation.visible.flatMap((column) => [
      `${this.ref(column)} IS NULL`,
      this.key(column, this.alias, true),
    ]);
  }

  private source(): string {
    const { visible, key } = this.relation;
    if (key.length > 0) return this.from;
    const order = this.byEveryCell();
    const place = `ROW_NUMBER() OVER (${order.length > 0 ? `ORDER BY ${order.join(', ')}` : ''}) AS ${PLACE}`;
    return `(SELECT ${[...visible.map((column) => this.ref(column)), place].join(', ')} FROM ${this.from}) ${this.alias}`;
  }

  /** The parts of a composite key are joined by commas, and escaped so that no two keys read alike. */
  private rowId(): string {
    const [{ key }, { base }] = [this.relation, this.dialect];
    if (key.length === 0) return this.dialect.exact(`${this.alias}.${PLACE}`);
    const parts = key.map((column) => {
      const escaped =
        key.length === 1 || (column.type.kind === 'integer' && !column.type.holdsAnyCell)
          ? this.text(column)
          : `REPLACE(REPLACE(${this.text(column)}, ${base.quoteText('\\')}, ${base.quoteText('\\\\')}), ',', ${base.quoteText('\\,')})`;
      return column.nullable ? `COALESCE(${escaped}, ${base.quoteText('\\N')})` : escaped;
    });
    return parts.length === 1 ? parts.join() : base.concat(parts.flatMap((part) => ["','", part]).slice(1));
  }

  private flags(conditions: Condition[]): string {
    const flags = conditions.map((condition) => `CASE WHEN ${this.holds(condition)} THEN '0' ELSE '1' END`);
    return this.dialect.base.concat(["''", ...flags]);
  }

  /** The joins and the WHERE of a selection. */
  private selected({ failing, search, equal, where }: RowSelection): string {
    const any = (tests: string[]): string => `(${tests.join(' OR ') || '1 = 0'})`;
    const tests = [
      where,
      equal && `${this.shown(equal.column)} = ${this.dialect.base.quoteText(equal.value)}`,
      search && any(this.relation.visible.map((column) => this.dialect.searches(this.shown(column), search))),
      failing && any(failing.map((condition) => `NOT ${this.holds(condition)}`)),
    ].filter(Boolean);
    return `${this.joins}${tests.length > 0 ? `\nWHERE ${tests.join(' AND ')}` : ''}`;
  }

  private order({ sort }: PageSelection): string {
    const { dialect, relation } = this;
    // A view is given a key to spare each page a sort of all its rows.
    const breaksTies = mayTie(relation) && !(relation.shape.isView && dialect.sortsWholeForTies);
    const sortable = (column: Column): string =>
      dialect.joinable(column, column) || dialect.identity(column, '') ? this.ref(column) : this.text(column);
    return [
      ...(sort ? [`${sortable(sort.column)}${sort.descending ? ' DESC' : ''}`] : []),
      ...(relation.key.length > 0
        ? relation.key.map((column) => this.ref(column))
        : [`${this.alias}.${PLACE}`]),
      ...(breaksTies ? this.byEveryCell() : []),
    ].join(', ');
  }
}
