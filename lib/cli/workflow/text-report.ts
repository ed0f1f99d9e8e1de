import { plainText } from '../../core/plain/message';
import { countOf, formatCount } from '../../core/wording';
import type { TableResult, WorkflowReport } from '../../core/workflow/results';
import {
  describeCounts,
  groupOf,
  groups,
  levelLabels,
  levels,
  resultLabels,
  workflowVerdict,
} from '../../core/workflow/verdict';
import { MARKS, paint, plain } from '../terminal';
import type { Findings } from './findings';

const WIDEST_NAME = 48;
const CELL = 23;

/** On a terminal only, in the place of the last such line. */
export function showProgress(line = ''): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\u001B[K${line}`);
}

export function describeTable(table: TableResult, findings: Findings, tables: { name: string }[]): string {
  const [mark, style] = MARKS[groups[groupOf(table)].tone];
  const width = Math.min(WIDEST_NAME, Math.max(...tables.map(({ name }) => name.length)));
  const cells = levels.map((level) => {
    const result = table[level];
    const cell = `${levelLabels[level]}: ${result === null ? 'off' : resultLabels[result]}`.padEnd(CELL);
    return result === 'SUCCESS'
      ? cell
      : paint(result === 'FAILURE' ? 'red' : result === 'WARNING' ? 'yellow' : 'dim', cell);
  });
  const { total, validated } = table.partitions;
  const part = total > 1 ? `${formatCount(validated)} of ${countOf(total, 'partition')} validated` : '';
  const details = [
    ...(table.error === null ? [] : [plain(plainText(table.error))]),
    ...levels.flatMap((level) => findings[level].map((line) => `${levelLabels[level]}: ${line}`)),
    ...table.notes.map((note) => paint('dim', plain(plainText(note)))),
  ];
  const line = `${paint(style, mark)} ${paint('bold', plain(table.name).padEnd(width))}  ${cells.join(' ')} ${part}`;
  return [line.trimEnd(), ...details.map((detail) => `    ${detail}`), ''].join('\n');
}

export function describeEnd(result: WorkflowReport): string {
  const { headline, explanation } = workflowVerdict(result);
  return `\nTables: ${describeCounts(result)}\n${paint('bold', headline)}\n${explanation ? `${explanation}\n` : ''}`;
}
