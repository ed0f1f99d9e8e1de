import {
  DatasetSql,
  type PageSelection,
  type Relation,
  type RowSelection,
} from '../../connectors/shared/rules/dataset-sql';
import { fromKey } from '../../connectors/shared/rules/page-start';
import type { Dataset } from '../../core/apps/definition';
import { limits } from '../../core/apps/limits';
import type { MarkedRow, RowFilter, Tally } from '../../core/apps/marks';
import type { DatasetColumn } from '../../core/apps/views';
import { invalidField, isRowproofError, RowproofError } from '../../core/errors';
import { type Condition, findingOf, typeOf } from '../../core/rules/compile';
import type { Rule } from '../../core/rules/rule';
import type { Column } from '../../core/table';
import type { AppReader } from './app-reader';
import { type CompiledRules, compileRules } from './dataset-rules';

export interface PageRequest extends RowFilter {
  sort?: string;
  descending?: boolean;
  where?: string;
  limit: number;
  offset: number;
}

const MOST_COMBINATIONS = 200_000;

function clipped(cell: string | null): string | null {
  if (cell === null || cell.length <= limits.cellLength) return cell;
  return `${[...cell].slice(0, limits.cellLength).join('')}…`;
}

export function datasetColumns(dataset: Dataset, { shape, visible }: Relation): DatasetColumn[] {
  return shape.columns.map((column) => ({
    name: column.name,
    type: typeOf(dataset, column),
    nativeType: column.nativeType,
    masked: !visible.includes(column),
  }));
}

/** Reads a dataset's rows with their marks. Checks that cannot run cost the marks, never the rows. */
export class CheckedDataset {
  private constructor(
    private readonly reader: AppReader,
    readonly relation: Relation,
    readonly columns: DatasetColumn[],
    readonly checked: CompiledRules,
  ) {}

  /** With `rules`, it is checked by those in place of its own. */
  static async open(reader: AppReader, dataset: Dataset, rules?: Rule[]): Promise<CheckedDataset> {
    const relation = reader.relation(await reader.describe(dataset.table), dataset);
    const checked = await compileRules(reader, dataset, rules);
    return new CheckedDataset(reader, relation, datasetColumns(dataset, relation), checked);
  }

  /** For when the checks have already failed: nothing that they read is touched again. */
  static async unchecked(reader: AppReader, dataset: Dataset, failure: string): Promise<CheckedDataset> {
    const open = await CheckedDataset.open(reader, dataset, []);
    const own = reader.source.definition.rules.filter(({ datasetId }) => datasetId === dataset.id);
    const rules = own.map((rule) => ({ finding: findingOf(rule), skipReason: null, reads: [] }));
    return new CheckedDataset(reader, open.relation, open.columns, { rules, failure });
  }

  /** `cut` says that the rows passed `bytes` before the limit was reached. */
  async page(request: PageRequest, bytes: number): Promise<{ rows: MarkedRow[]; cut: boolean }> {
    const { sort, descending = false, where, limit, offset } = request;
    const { rows, truncated } = await this.withoutChecksIfNeeded(async () => {
      const { reader, relation } = this;
      const asked: PageSelection = { ...this.selection(request), where, limit, offset };
      if (sort !== undefined) asked.sort = { column: this.visibleColumn(sort, 'sort'), descending };
      const selection = await fromKey(
        reader.dialect,
        relation,
        asked,
        async (sql) => (await reader.query(sql, { rows: 1, bytes })).rows[0],
      );
      const sql = new DatasetSql(reader.dialect, relation).page(this.conditions(), selection);
      return reader.query(sql, { rows: limit, bytes });
    });
    const places = this.relation.shape.columns.map((column) => this.relation.visible.indexOf(column));
    return {
      rows: rows.map(([id, flags, ...cells]) => ({
        id: id ?? '',
        flags: flags ?? '',
        cells: places.map((place) => clipped(cells[place] ?? null)),
      })),
      cut: truncated,
    };
  }

  /** Checks every row. */
  tally(): Promise<Tally> {
    return this.withoutChecksIfNeeded(() => this.group(this.conditions(), {}));
  }

  async count(filter: RowFilter): Promise<number> {
    const [all] = await this.withoutChecksIfNeeded(() => this.group([], this.selection(filter)));
    return all?.[1] ?? 0;
  }

  private async group(conditions: Condition[], selection: RowSelection): Promise<Tally> {
    const sql = new DatasetSql(this.reader.dialect, this.relation).tally(conditions, selection);
    const { rows, truncated } = await this.reader.query(sql, {
      rows: MOST_COMBINATIONS,
      bytes: limits.resultBytes,
    });
    if (truncated)
      throw new RowproofError('QUERY_FAILED', 'The rows fail in too many different ways to count.');
    return rows.map(([flags, count]) => [flags ?? '', Number(count)]);
  }

  private conditions(ruleId?: string): Condition[] {
    if (this.checked.failure !== null) return [];
    return this.checked.rules.flatMap(({ finding, condition }) =>
      condition && (ruleId ?? finding.ruleId) === finding.ruleId ? [condition] : [],
    );
  }

  private selection({ failingOnly, ruleId, search, column, value = '' }: RowFilter): RowSelection {
    const narrowed = (failingOnly === true || ruleId !== undefined) && this.checked.failure === null;
    return {
      failing: narrowed ? this.conditions(ruleId) : undefined,
      search,
      equal: column === undefined ? undefined : { column: this.visibleColumn(column, 'column'), value },
    };
  }

  private visibleColumn(name: string, field: string): Column {
    const column = this.relation.visible.find((candidate) => candidate.name === name);
    if (column) return column;
    throw invalidField(field, `The dataset has no column "${name}" that your role may read.`);
  }

  private async withoutChecksIfNeeded<T>(read: () => Promise<T>): Promise<T> {
    try {
      return await read();
    } catch (error) {
      if (!isRowproofError(error) || error.code !== 'QUERY_FAILED' || this.conditions().length === 0)
        throw error;
      this.checked.failure = error.message;
      return read();
    }
  }
}
