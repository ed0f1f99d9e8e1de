'use client';

import clsx from 'clsx';
import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Breakdown, causeLabels, type CauseView } from '@/lib/core/causes/cause';
import { recurrenceLabels } from '@/lib/core/history/recurrence';
import { differenceLabels } from '@/lib/core/run/difference';
import { capitalize, formatCount } from '@/lib/core/wording';
import { keysOf } from '../causes/key-chart';
import type { FilterChange, GridFilter } from './grid-filter';

const CHIP = 'flex h-6 min-w-0 cursor-pointer items-center gap-1 rounded-full px-2 text-xs whitespace-nowrap';

interface Props {
  filter: GridFilter;
  cause: CauseView | undefined;
  breakdown: Breakdown | undefined;
  onFilter: (change: FilterChange) => void;
}

/** The filters in force, each of which a click clears; then a counter for each mark, which is a filter too. */
export function FilterBar({ filter, cause, breakdown, onFilter }: Props): ReactNode {
  const span = breakdown?.spans.find(({ id }) => id === filter.group);
  const marks = breakdown?.recurrences ?? [];
  const group = cause
    ? [causeLabels[cause.cause], ...cause.columns].join(' · ')
    : span
      ? capitalize(keysOf(span))
      : 'One group';
  const labels = {
    type: filter.type && differenceLabels[filter.type],
    group: filter.group && group,
    column: filter.column && `Differs in ${filter.column}`,
    recurrence:
      filter.recurrence &&
      !marks.some(({ recurrence }) => recurrence === filter.recurrence) &&
      recurrenceLabels[filter.recurrence].label,
  };
  return (
    <>
      {Object.entries(labels).map(
        ([name, label]) =>
          label && (
            <button
              key={name}
              type="button"
              onClick={() => onFilter({ [name]: null })}
              className={clsx(CHIP, 'max-w-72 bg-accent-tint text-accent')}
            >
              <span className="truncate">{label}</span>{' '}
              <X role="img" aria-label="Clear the filter" className="size-3 shrink-0" />
            </button>
          ),
      )}
      {marks.length > 0 && (
        <div role="group" aria-label="Against earlier runs" className="flex gap-1">
          {marks.map(({ recurrence, count }) => {
            const chosen = recurrence === filter.recurrence;
            return (
              <button
                key={recurrence}
                type="button"
                aria-pressed={chosen}
                title={recurrenceLabels[recurrence].meaning}
                onClick={() => onFilter({ recurrence: chosen ? null : recurrence })}
                className={clsx(
                  CHIP,
                  'border',
                  chosen ? 'border-accent bg-accent-tint text-accent' : 'text-soft hover:bg-sunken',
                )}
              >
                {recurrenceLabels[recurrence].label}{' '}
                <span className="font-medium text-ink tabular-nums">{formatCount(count)}</span>
              </button>
            );
          })}
        </div>
      )}
    </>
  );
}
