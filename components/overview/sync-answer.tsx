'use client';

import clsx from 'clsx';
import type { ReactNode } from 'react';
import { type StatusPage, type SyncState, syncStates } from '@/lib/core/overview';
import { formatCount } from '@/lib/core/wording';
import { Age } from '../ui/age';
import { CoverageLine } from './coverage';
import { StateIcon } from './state-icon';

const LABELS: Record<SyncState, string> = {
  differ: 'Differ',
  failed: 'Failed',
  unchecked: 'Never checked',
  partial: 'Checked in part',
  match: 'In sync',
};

interface Props {
  page: StatusPage;
  chosen: SyncState | undefined;
  onChoose: (state: SyncState | undefined) => void;
  children: ReactNode;
}

/** The answer first, then a counter for each state. The counters filter the lists below. */
export function SyncAnswer({ page, chosen, onChoose, children }: Props): ReactNode {
  const { state, headline, counts, oldest, running, pipelines } = page;
  return (
    <section aria-label="Is everything in sync?" className="card overflow-hidden">
      <div className="flex items-start gap-3 px-4 py-3">
        <StateIcon state={state} className="mt-0.5 size-6" />
        <div className="min-w-0 flex-1">
          <h2 aria-live="polite" className="text-lg leading-7 font-semibold">
            {headline}
          </h2>
          <p className="text-soft">
            <CoverageLine of={pipelines} /> ·{' '}
            {oldest ? (
              <>
                By each entity&apos;s last run. The oldest was <Age value={oldest} />.
              </>
            ) : (
              'Validating reads both sides and writes nothing.'
            )}
            {running > 0 && ` ${formatCount(running)} being validated now.`}
          </p>
        </div>
        {children}
      </div>
      <div className="flex gap-px border-t bg-line">
        {syncStates.map((one) => {
          const count = counts[one];
          return (
            <button
              key={one}
              type="button"
              aria-pressed={one === chosen}
              disabled={count === 0 && one !== chosen}
              onClick={() => onChoose(one === chosen ? undefined : one)}
              className={clsx(
                'flex h-10 flex-1 items-center gap-2 px-4 whitespace-nowrap -outline-offset-2 enabled:cursor-pointer',
                one === chosen
                  ? 'bg-accent-tint shadow-[inset_0_-2px_var(--color-accent)]'
                  : 'bg-surface enabled:hover:bg-sunken',
              )}
            >
              <StateIcon state={one} className={clsx('size-4', count === 0 && 'opacity-40 grayscale')} />
              <span className="text-soft">{LABELS[one]}</span>{' '}
              <span className={clsx('tabular-nums', count > 0 ? 'text-base font-semibold' : 'text-soft')}>
                {formatCount(count)}
              </span>
            </button>
          );
        })}
      </div>
    </section>
  );
}
