/** How a table is judged from its partitions, wherever they are kept. */
import type { Failure } from '../../errors';
import { toleratedWords } from '../../run/verdict';
import { countOf } from '../../wording';
import type { Execution, LevelResult, PartitionState } from '../results';
import type { WorkflowObject } from '../workflow';

/** The error code of a source table that has no target. It is a difference, not the lack of a verdict. */
export const NO_TARGET = 'TARGET_TABLE_MISSING';

const WORST_FIRST = ['FAILURE', 'NOT_VALIDATED', 'WARNING', 'SUCCESS'] as const;

/** Where nothing was checked, nothing has passed. */
export function worstOf(results: readonly (LevelResult | null)[]): LevelResult {
  return WORST_FIRST.find((result) => results.includes(result)) ?? 'NOT_VALIDATED';
}

export function isPass(result: LevelResult | null): boolean {
  return result === null || result === 'SUCCESS' || result === 'WARNING';
}

export interface TaskError {
  errorCode?: string | null;
  error?: string | null;
}

export function taskErrorOf({ code, message }: Failure): TaskError {
  return { errorCode: code, error: message };
}

/** Null is a level that is off. */
export type Levels = Record<'schemaResult' | 'metricsResult' | 'rowsResult', LevelResult | null>;

export interface TableVerdict extends Levels, TaskError {
  notes: string[];
  failedRows: number;
}

export interface PartitionVerdict extends Omit<Levels, 'schemaResult'>, TaskError {
  state: PartitionState;
  /** It found more failed rows than were kept. */
  capped: boolean;
}

/** The results of a table of which nothing has been validated yet. */
export function openLevels({ validation }: WorkflowObject): Levels {
  const level = (on: boolean): LevelResult | null => (on ? 'NOT_VALIDATED' : null);
  return {
    schemaResult: level(validation.schemaValidation),
    metricsResult: level(validation.metricsValidation),
    rowsResult: level(validation.rowValidation),
  };
}

type Progress = Omit<Levels, 'schemaResult'> & { total: number; validated: number };

/** A level passes only when every partition has passed it, now or unchanged since, and at least one now. */
export function progressOf(table: Levels, partitions: readonly PartitionVerdict[]): Progress {
  const read = partitions.filter(({ state }) => state !== 'UNCHANGED');
  const level = (name: 'metricsResult' | 'rowsResult'): LevelResult | null =>
    table[name] === null || partitions.length === 0
      ? table[name]
      : worstOf(read.map((partition) => partition[name] ?? 'NOT_VALIDATED'));
  return {
    metricsResult: level('metricsResult'),
    rowsResult: level('rowsResult'),
    total: partitions.length,
    validated: partitions.filter(({ state }) => state === 'VALIDATED').length,
  };
}

/** Of a finished table. A level that was not validated fails it, unless that is because nothing has changed. */
export function judgeOverall(
  levels: readonly (LevelResult | null)[],
  partitions: readonly PartitionVerdict[],
  errored: boolean,
): LevelResult {
  if (errored || levels.includes('FAILURE')) return 'FAILURE';
  if (partitions.length > 0 && partitions.every(({ state }) => state === 'UNCHANGED')) return 'NOT_VALIDATED';
  const worst = worstOf(levels);
  return isPass(worst) ? worst : 'FAILURE';
}

function errorOf(partitions: readonly PartitionVerdict[]): TaskError | undefined {
  const errored = partitions.filter(({ error }) => error);
  const [first] = errored;
  const share =
    partitions.length > 1
      ? `${errored.length} of ${countOf(partitions.length, 'partition')} ended in an error. `
      : '';
  return first && { errorCode: first.errorCode, error: `${share}${first.error}` };
}

/** What a table ends with, once its partitions are over. */
export function concludeTable(
  table: TableVerdict,
  partitions: readonly PartitionVerdict[],
  toleratedValues: number,
): Progress & Required<TaskError> & { overall: LevelResult; notes: string[]; toleratedValues: number } {
  const progress = progressOf(table, partitions);
  const { errorCode = null, error = null } = errorOf(partitions) ?? table;
  const levels = [table.schemaResult, progress.metricsResult, progress.rowsResult];
  const count = (state: PartitionState): number => partitions.filter((one) => one.state === state).length;
  const notes = [
    ...table.notes,
    partitions.some(({ capped }) => capped) &&
      `More rows failed than the ${countOf(table.failedRows, 'row')} kept.`,
    count('SKIPPED') > 0 && `Early stopping left ${countOf(count('SKIPPED'), 'partition')} not validated.`,
    count('UNCHANGED') > 0 &&
      `Not validated, having passed before and not changed since: ${countOf(count('UNCHANGED'), 'partition')}.`,
    ...toleratedWords(toleratedValues).map(
      (words) => `${words}: equal only through a rule or a narrower target.`,
    ),
  ].filter((note) => note !== false);
  const overall = judgeOverall(levels, partitions, error !== null);
  return { ...progress, errorCode, error, overall, notes, toleratedValues };
}

export function countTables(
  groups: readonly { state: string; overall: string; errorCode: string | null; count: number }[],
): Execution['counts'] {
  const counts = { total: 0, passed: 0, failed: 0, errors: 0, unchanged: 0, open: 0 };
  for (const { state, overall, errorCode, count } of groups) {
    counts.total += count;
    if (state !== 'DONE') counts.open += count;
    else if (errorCode !== null && errorCode !== NO_TARGET) counts.errors += count;
    else
      counts[overall === 'FAILURE' ? 'failed' : overall === 'NOT_VALIDATED' ? 'unchanged' : 'passed'] +=
        count;
  }
  return counts;
}
