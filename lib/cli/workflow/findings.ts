import type { Page } from '../../core/views';
import { formatCount } from '../../core/wording';
import type {
  MetricCheck,
  RowCheck,
  SchemaCheck,
  TableDetail,
  TableResult,
} from '../../core/workflow/results';
import { criterionLabels, isStructural, type Level, rowResultLabels } from '../../core/workflow/verdict';
import { plain } from '../terminal';
import type { Client } from './client';

export const SHOWN = 10;

/** A line for each of a level's first failures, and for the schema's warnings after them. */
export type Findings = Record<Level, string[]>;

const shown = (value: string | null): string => (value === null ? 'NULL' : JSON.stringify(value));
const sides = ({ source, target }: Pick<MetricCheck, 'source' | 'target'>): string =>
  `source ${shown(source)}, target ${shown(target)}`;

function checkLine(
  name: string,
  check: Pick<MetricCheck, 'column' | 'source' | 'target' | 'detail'>,
): string {
  const subject = check.column === null ? name : `${name} of ${check.column}`;
  return `${subject}: ${sides(check)}${check.detail ? `. ${check.detail}` : ''}`;
}

function rowLine({ result, key, cells }: Omit<RowCheck, 'partition'>): string {
  const keyText = key.map(({ column, value }) => `${column}=${shown(value)}`).join(' ');
  const cellsText = cells.map((cell) => `${cell.column}: ${sides(cell)}`).join('; ');
  return [rowResultLabels[result], keyText, cellsText].filter(Boolean).join('  ');
}

function linesOf<T>({ items, total }: Page<T>, toLine: (item: T) => string): string[] {
  const lines = items.slice(0, SHOWN).map((item) => plain(toLine(item)));
  return total > lines.length ? [...lines, `… and ${formatCount(total - lines.length)} more`] : lines;
}

export function findingsOf(
  schema: SchemaCheck[],
  metrics: Page<Omit<MetricCheck, 'partition'>>,
  rows: Page<Omit<RowCheck, 'partition'>>,
): Findings {
  const items = ['FAILURE', 'WARNING'].flatMap((wanted) => schema.filter(({ result }) => result === wanted));
  return {
    schema: linesOf({ items, total: items.length }, (one) =>
      isStructural(one.criterion) && one.detail ? one.detail : checkLine(criterionLabels[one.criterion], one),
    ),
    metrics: linesOf(metrics, (check) => checkLine(check.metric, check)),
    rows: linesOf(rows, rowLine),
  };
}

export async function readFindings(client: Client, id: string, table: TableResult): Promise<Findings> {
  const path = `/api/workflows/${id}/tables/${table.position}`;
  const none = { items: [], total: 0 };
  return findingsOf(
    table.schema === 'FAILURE' || table.schema === 'WARNING'
      ? (await client.get<TableDetail>(path)).schemaChecks
      : [],
    table.metrics === 'FAILURE'
      ? await client.get<Page<MetricCheck>>(`${path}/metrics?result=FAILURE&limit=${SHOWN}`)
      : none,
    table.rows === 'FAILURE' ? await client.get<Page<RowCheck>>(`${path}/rows?limit=${SHOWN}`) : none,
  );
}
