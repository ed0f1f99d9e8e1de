import type { Page } from '../../core/views';
import { formatCount } from '../../core/wording';
import type { MetricCheck, RowCheck, TableDetail, TableResult } from '../../core/workflow/results';
import { criterionLabels, type Level, rowResultLabels } from '../../core/workflow/verdict';
import { plain } from '../terminal';
import type { Client } from './client';

const SHOWN = 10;

/** For each level that failed, a line for each of its first failures. */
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

function rowLine({ result, key, cells }: RowCheck): string {
  const keyText = key.map(({ column, value }) => `${column}=${shown(value)}`).join(' ');
  const cellsText = cells.map((cell) => `${cell.column}: ${sides(cell)}`).join('; ');
  return [rowResultLabels[result], keyText, cellsText].filter(Boolean).join('  ');
}

function linesOf<T>({ items, total }: Page<T>, toLine: (item: T) => string): string[] {
  const lines = items.slice(0, SHOWN).map((item) => plain(toLine(item)));
  return total > lines.length ? [...lines, `… and ${formatCount(total - lines.length)} more`] : lines;
}

export async function readFindings(client: Client, id: string, table: TableResult): Promise<Findings> {
  const path = `/api/workflows/${id}/tables/${table.position}`;
  const findings: Findings = { schema: [], metrics: [], rows: [] };
  if (table.schema === 'FAILURE') {
    const items = (await client.get<TableDetail>(path)).schemaChecks.filter(
      ({ result }) => result === 'FAILURE',
    );
    findings.schema = linesOf({ items, total: items.length }, (check) =>
      checkLine(criterionLabels[check.criterion], check),
    );
  }
  if (table.metrics === 'FAILURE') {
    const page = await client.get<Page<MetricCheck>>(`${path}/metrics?result=FAILURE&limit=${SHOWN}`);
    findings.metrics = linesOf(page, (check) => checkLine(check.metric, check));
  }
  if (table.rows === 'FAILURE')
    findings.rows = linesOf(await client.get<Page<RowCheck>>(`${path}/rows?limit=${SHOWN}`), rowLine);
  return findings;
}
