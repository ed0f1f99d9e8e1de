import { keysOf } from '../keys-of';
import { type Tone, type Verdict, withTolerated } from '../run/verdict';
import { countOf, formatCount } from '../wording';
import { countTables } from './levels/judge-table';
import type { Execution, TableResult } from './results';

type Counted = Omit<Execution, 'pipelineId'>;

export const levels = ['schema', 'metrics', 'rows'] as const;
export type Level = (typeof levels)[number];

export const levelLabels: Record<Level, string> = { schema: 'Schema', metrics: 'Metrics', rows: 'Rows' };

export const resultLabels = {
  SUCCESS: 'Success',
  WARNING: 'Warning',
  FAILURE: 'Failure',
  NOT_VALIDATED: 'Not validated',
};

export const rowResultLabels = {
  MISMATCH: 'Mismatch',
  NOT_FOUND_TARGET: 'Not in target',
  NOT_FOUND_SOURCE: 'Not in source',
  DUPLICATE_SOURCE: 'Duplicate in source',
  DUPLICATE_TARGET: 'Duplicate in target',
  DUPLICATE_BOTH_SIDES: 'Duplicate on both sides',
  POSSIBLE_MISMATCH: 'Possible mismatch',
};

/** The criteria that are kinds of a sign-off's findings. */
const structureLabels = {
  PRIMARY_KEY: 'Primary key',
  UNIQUE: 'Unique key',
  FOREIGN_KEY: 'Foreign key',
  CHECK: 'Check constraint',
  INDEX: 'Index',
  DEFAULT: 'Default',
  NOT_ENFORCED: 'Enforced',
};

export function isStructural(name: string): name is keyof typeof structureLabels {
  return Object.hasOwn(structureLabels, name);
}

export const criterionLabels = {
  TABLE_NAME: 'Table name',
  ROW_COUNT: 'Row count',
  COLUMN_NAME: 'Column name',
  ORDINAL_POSITION: 'Position',
  DATA_TYPE: 'Type',
  CHARACTER_MAXIMUM_LENGTH: 'Length',
  NUMERIC_PRECISION: 'Precision',
  NUMERIC_SCALE: 'Scale',
  DATETIME_PRECISION: 'Time precision',
  IS_NULLABLE: 'Nullable',
  ...structureLabels,
};

/** The counters of a workflow, each of which holds the tables of one kind of result. */
export const groups = {
  failed: { label: 'failed', tone: 'differ' },
  errors: { label: 'with no verdict', tone: 'failed' },
  passed: { label: 'passed', tone: 'match' },
  unchanged: { label: 'not validated', tone: 'partial' },
  open: { label: 'to go', tone: 'active' },
} as const satisfies Record<string, { label: string; tone: Tone }>;
export type Group = keyof typeof groups;
export const groupNames = keysOf(groups);

export function groupOf(table: TableResult): Group {
  const counts = countTables([{ ...table, count: 1 }]);
  return groupNames.find((group) => counts[group] > 0) ?? 'open';
}

export function describeCounts({ counts }: Counted): string {
  return groupNames
    .filter((group) => counts[group] > 0)
    .map((group) => `${formatCount(counts[group])} ${groups[group].label}`)
    .join(', ');
}

export function workflowVerdict(execution: Counted): Verdict {
  const verdict = verdictByCounts(execution);
  return { ...verdict, headline: withTolerated(verdict.headline, execution.toleratedValues) };
}

/** One wording per kind of result, so that a workflow that skipped or lost tables never reads as a full pass. */
function verdictByCounts({ status, paused, counts, affinity }: Counted): Verdict {
  const { total, failed, errors, unchanged, open } = counts;
  const some = (count: number): string => `${formatCount(count)} of ${countOf(total, 'table')}`;
  if (status === 'CANCELLED')
    return {
      tone: 'stopped',
      label: 'Cancelled',
      headline: 'The workflow was cancelled, so there is no verdict',
    };
  if (status === 'PENDING' || status === 'RUNNING') {
    const done = `${some(total - open)} done`;
    if (paused) return { tone: 'stopped', label: 'Paused', headline: `Paused with ${done}` };
    if (status === 'RUNNING') return { tone: 'active', label: 'Running', headline: `Validating: ${done}` };
    const label = affinity === null ? '' : ` with the affinity "${affinity}"`;
    return { tone: 'active', label: 'Pending', headline: `Waiting for a worker${label}` };
  }
  if (errors > 0 || status === 'FAILED') {
    const others = failed > 0 ? `, and ${formatCount(failed)} failed` : '';
    return { tone: 'failed', label: 'Errors', headline: `No verdict on ${some(errors)}${others}` };
  }
  if (failed > 0) return { tone: 'differ', label: 'Differences', headline: `${some(failed)} failed` };
  const all = `${total > 1 ? 'All ' : ''}${countOf(total, 'table')}`;
  if (unchanged === 0) return { tone: 'match', label: 'Passed', headline: `${all} passed` };
  return {
    tone: 'partial',
    label: unchanged === total ? 'Unchanged' : 'Passed',
    headline: unchanged === total ? 'Nothing was validated' : `${some(total - unchanged)} passed`,
    explanation: `${countOf(unchanged, 'table')} showed no change since the last pass.`,
  };
}
