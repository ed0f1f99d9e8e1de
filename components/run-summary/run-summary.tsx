'use client';

import type { ReactNode } from 'react';
import type { DifferenceType } from '@/lib/core/run/difference';
import { phaseLabels } from '@/lib/core/run/progress';
import { isActive, type RunSummary } from '@/lib/core/run/summary';
import { verdictOf } from '@/lib/core/run/verdict';
import { formatCount, formatDuration } from '@/lib/core/wording';
import { ExportMenu } from '../evidence/export-menu';
import { ProgressBar } from '../ui/states';
import { Time } from '../ui/time';
import { Counters } from './counters';
import { Notices } from './notices';
import { Scope } from './scope';
import { ToneIcon } from './tone-icon';

export function durationOf({ startedAt, endedAt }: Pick<RunSummary, 'startedAt' | 'endedAt'>): string {
  return endedAt === null ? '' : formatDuration(Date.parse(endedAt) - Date.parse(startedAt));
}

interface Props {
  run: RunSummary;
  /** Whether a newer run of the entity exists. */
  superseded: boolean;
  filter: DifferenceType | undefined;
  onFilter: (type: DifferenceType | undefined) => void;
  /** The buttons for this run. */
  children: ReactNode;
}

export function RunSummaryCard({ run, superseded, filter, onFilter, children }: Props): ReactNode {
  const { tone, label, headline, explanation } = verdictOf(run);
  return (
    <section aria-label="Run summary" className="card">
      <div className="flex items-start gap-3 px-4 py-3">
        <ToneIcon tone={tone} className="mt-0.5 size-6" />
        <div className="min-w-0 flex-1">
          <h2 aria-live="polite" className="text-lg leading-7 font-semibold">
            {headline}
          </h2>
          <p className="text-soft">
            <span className="font-medium text-ink">{label}</span> · <Time value={run.startedAt} /> ·{' '}
            {run.endedAt && `${durationOf(run)} · `}
            {run.startedBy}
            {superseded && <span className="text-warn"> · There is a newer run</span>}
          </p>
          {explanation && (
            <p className="mt-1.5 max-w-4xl wrap-anywhere">
              {run.errorCode && (
                <code className="mr-2 rounded bg-warn-tint px-1.5 py-0.5 text-xs text-warn">
                  {run.errorCode}
                </code>
              )}{' '}
              {explanation}
            </p>
          )}
        </div>
        <div className="flex gap-2">
          {!isActive(run.status) && <ExportMenu run={run} />}
          {children}
        </div>
      </div>
      <Progress run={run} />
      <Counters run={run} filter={filter} onFilter={onFilter} />
      <div className="grid gap-2.5 border-t px-4 py-3">
        <Scope run={run} />
        <Notices notices={run.notices} />
      </div>
    </section>
  );
}

function Progress({ run: { progress, sourceRowsScanned } }: { run: RunSummary }): ReactNode {
  if (!progress) return null;
  const { phase, estimatedRows, rowsPerSecond, secondsLeft } = progress;
  const facts = [
    phaseLabels[phase],
    phase === 'SCANNING' &&
      `${formatCount(sourceRowsScanned)}${estimatedRows && estimatedRows > sourceRowsScanned ? ` of about ${formatCount(estimatedRows)}` : ''} rows`,
    rowsPerSecond && `${formatCount(rowsPerSecond)} rows a second`,
    secondsLeft && `about ${formatDuration(secondsLeft * 1000).replace('.0 ', ' ')} left`,
  ];
  return (
    <div className="grid gap-1.5 px-4 pb-3">
      <ProgressBar
        label="Run progress"
        fraction={phase === 'SCANNING' && estimatedRows ? sourceRowsScanned / estimatedRows : null}
      />
      <p className="text-xs text-soft tabular-nums">{facts.filter(Boolean).join(' · ')}</p>
    </div>
  );
}
