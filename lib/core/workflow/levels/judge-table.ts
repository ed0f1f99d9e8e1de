import type { Execution, LevelResult, PartitionState } from '../results';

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

export interface PartitionVerdict {
  state: PartitionState;
  metrics: LevelResult | null;
  rows: LevelResult | null;
}

/** A level passes only when every partition has passed it, now or unchanged since, and at least one now. */
export function judgeLevel(level: 'metrics' | 'rows', partitions: readonly PartitionVerdict[]): LevelResult {
  return worstOf(
    partitions
      .filter(({ state }) => state !== 'UNCHANGED')
      .map((partition) => partition[level] ?? 'NOT_VALIDATED'),
  );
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
