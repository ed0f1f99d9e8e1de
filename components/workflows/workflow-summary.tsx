'use client';

import clsx from 'clsx';
import type { ReactNode } from 'react';
import { isActive } from '@/lib/core/run/summary';
import { capitalize, countOf, formatCount } from '@/lib/core/wording';
import { describeProblem } from '@/lib/core/workflow/language/findings';
import type { WorkflowResult } from '@/lib/core/workflow/results';
import { type Group, groupNames, groups, workflowVerdict } from '@/lib/core/workflow/verdict';
import { durationOf } from '../run-summary/run-summary';
import { ToneIcon } from '../run-summary/tone-icon';
import { ProgressBar } from '../ui/states';
import { Time } from '../ui/time';

interface Props {
  run: WorkflowResult;
  filter: Group | undefined;
  onFilter: (group: Group | undefined) => void;
  /** The buttons for this run. */
  children: ReactNode;
}

const NUMBER_LOOKS: Partial<Record<Group, string>> = { failed: 'text-bad', errors: 'text-warn' };

/** The verdict, then a counter for each kind of result. The counters are the matrix's filters. */
export function WorkflowSummary({ run, filter, onFilter, children }: Props): ReactNode {
  const { tone, label, headline, explanation } = workflowVerdict(run);
  const { counts, warnings } = run;
  const active = isActive(run.status);
  return (
    <section aria-label="Run summary" className="card overflow-hidden">
      <div className="flex items-start gap-3 px-4 py-3">
        <ToneIcon tone={tone} className="mt-0.5 size-6" />
        <div className="min-w-0 flex-1">
          <h2 aria-live={active ? 'off' : 'polite'} className="text-lg leading-7 font-semibold">
            {headline}
          </h2>
          <p className="text-soft">
            <b className="font-medium text-ink">{label}</b> · <Time value={run.startedAt} /> ·{' '}
            {[durationOf(run), run.startedBy, explanation].filter(Boolean).join(' · ')}
          </p>
          {warnings.length > 0 && (
            <details className="mt-1 text-warn">
              <summary className="cursor-pointer">The file has {countOf(warnings.length, 'warning')}</summary>
              {warnings.map((warning, index) => (
                <p key={index} className="wrap-anywhere">
                  {describeProblem(warning)}
                </p>
              ))}
            </details>
          )}
        </div>
        {children}
      </div>
      {active && (
        <div className="px-4 pb-3">
          <ProgressBar label="Tables done" fraction={1 - counts.open / counts.total} />
        </div>
      )}
      <div className="flex divide-x border-t">
        {groupNames
          .filter((group) => active || group !== 'open' || filter === group)
          .map((group) => (
            <button
              key={group}
              type="button"
              aria-pressed={filter === group}
              disabled={counts[group] === 0 && filter !== group}
              onClick={() => onFilter(filter === group ? undefined : group)}
              className="flex-1 px-4 py-2 text-left -outline-offset-2 enabled:cursor-pointer enabled:hover:bg-sunken aria-pressed:bg-accent-tint aria-pressed:shadow-[inset_0_-2px_var(--color-accent)]"
            >
              <span className="block text-xs text-soft">{capitalize(groups[group].label)}</span>{' '}
              <span
                className={clsx(
                  'block text-base tabular-nums',
                  counts[group] > 0 ? ['font-semibold', NUMBER_LOOKS[group]] : 'text-soft',
                )}
              >
                {formatCount(counts[group])}
              </span>
            </button>
          ))}
      </div>
    </section>
  );
}
