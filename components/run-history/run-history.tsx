'use client';

import clsx from 'clsx';
import type { ReactNode } from 'react';
import { counterOf, differenceLabels, differenceTypes } from '@/lib/core/run/difference';
import type { RunSummary } from '@/lib/core/run/summary';
import { scopeLimits, verdictOf, withTolerated } from '@/lib/core/run/verdict';
import type { Page } from '@/lib/core/views';
import { formatCount } from '@/lib/core/wording';
import { durationOf } from '../run-summary/run-summary';
import { ToneIcon } from '../run-summary/tone-icon';
import { Pager } from '../ui/pager';
import { Time } from '../ui/time';
import { HISTORY_PAGE } from './page-size';

/** What the run found, or why it has no verdict. */
function findingsOf(run: RunSummary): string {
  if (run.status === 'FAILED' || run.errorCode === 'COUNT_MISMATCH') return run.errorMessage ?? '';
  if (run.status === 'COMPLETED') return run.scope.countOnly ? 'Equal counts' : 'No differences';
  const counters = differenceTypes
    .filter((type) => run.found[counterOf[type]] > 0)
    .map((type) => `${differenceLabels[type]} ${formatCount(run.found[counterOf[type]])}`);
  const fixed = run.found.totalDifferences - run.totalDifferences;
  return [
    run.errorCode && 'Stopped at the limit',
    ...counters,
    fixed > 0 && `${formatCount(fixed)} reconciled`,
    run.differencesExpired && 'Rows no longer kept',
  ]
    .filter(Boolean)
    .join(' · ');
}

interface Props {
  runs: Page<RunSummary>;
  offset: number;
  selectedId: string | undefined;
  onSelect: (jobId: string) => void;
  onPage: (offset: number) => void;
}

export function RunHistory({ runs, offset, selectedId, onSelect, onPage }: Props): ReactNode {
  return (
    <section aria-labelledby="run-history" className="card">
      <div className="flex h-11 items-center gap-2 border-b px-4">
        <h2 id="run-history" className="mr-auto font-semibold">
          Run history
        </h2>
        <Pager size={HISTORY_PAGE} offset={offset} total={runs.total} onChange={onPage} />
      </div>
      <table className="data-table text-xs [&_td]:h-8 [&_td]:py-1 [&_td]:whitespace-nowrap">
        <thead>
          <tr>
            <th>Status</th>
            <th>Started</th>
            <th className="text-right">Duration</th>
            <th>By</th>
            <th>Scope</th>
            <th className="text-right">Rows</th>
            <th className="w-full">Found</th>
            <th className="text-right">Left</th>
          </tr>
        </thead>
        <tbody>
          {runs.items.map((run) => {
            const { tone, label } = verdictOf(run);
            const scope = scopeLimits(run).join(', ') || 'Whole table';
            const findings = withTolerated(findingsOf(run), run.scope.toleratedValues);
            const rows = (
              run.scope.countOnly
                ? [run.sourceRowsCount, run.targetRowsCount]
                : [run.sourceRowsScanned, run.targetRowsScanned]
            )
              .map((count) => formatCount(count ?? 0))
              .join(' / ');
            return (
              <tr
                key={run.jobId}
                onClick={() => onSelect(run.jobId)}
                className={clsx(
                  'cursor-pointer',
                  run.jobId === selectedId ? 'bg-accent-tint' : 'hover:bg-sunken',
                )}
              >
                <td>
                  <button
                    type="button"
                    aria-current={run.jobId === selectedId}
                    className="flex cursor-pointer items-center gap-2 font-medium"
                  >
                    <ToneIcon tone={tone} />
                    {label}
                  </button>
                </td>
                <td>
                  <Time value={run.startedAt} />
                </td>
                <td className="text-right text-soft tabular-nums">{durationOf(run)}</td>
                <td className="text-soft" title={run.startedBy}>
                  <span className="block max-w-20 truncate xl:max-w-44">{run.startedBy}</span>
                </td>
                <td className="text-soft" title={scope}>
                  <span className="block w-max max-w-28 whitespace-normal xl:max-w-64">{scope}</span>
                </td>
                <td className="text-right tabular-nums" title={rows}>
                  {rows}
                </td>
                <td className={clsx(tone === 'failed' && 'text-warn')} title={findings}>
                  <span className="line-clamp-3 wrap-anywhere whitespace-normal">{findings}</span>
                </td>
                <td className="text-right tabular-nums">
                  {run.status === 'COMPLETED_WITH_WARNINGS' &&
                    !run.scope.countOnly &&
                    formatCount(run.totalDifferences)}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </section>
  );
}
