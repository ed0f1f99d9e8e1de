import clsx from 'clsx';
import type { ReactNode } from 'react';
import type { Breakdown } from '@/lib/core/causes/cause';
import { type Recurrence, recurrenceLabels } from '@/lib/core/history/recurrence';
import { formatCount } from '@/lib/core/wording';

interface Props {
  marks: Breakdown['recurrences'];
  chosen: Recurrence | undefined;
  onChoose: (recurrence: Recurrence | null) => void;
}

export function RecurrenceChips({ marks, chosen, onChoose }: Props): ReactNode {
  return (
    <div role="group" aria-label="Against earlier runs" className="flex flex-wrap gap-1 border-b px-4 py-2">
      {marks.map(({ recurrence, count }) => (
        <button
          key={recurrence}
          type="button"
          aria-pressed={recurrence === chosen}
          title={recurrenceLabels[recurrence].meaning}
          onClick={() => onChoose(recurrence === chosen ? null : recurrence)}
          className={clsx(
            'h-6 cursor-pointer rounded-full border px-2 text-xs',
            recurrence === chosen ? 'border-accent bg-accent-tint text-accent' : 'text-soft hover:bg-sunken',
          )}
        >
          {recurrenceLabels[recurrence].label}{' '}
          <span className="font-medium text-ink tabular-nums">{formatCount(count)}</span>
        </button>
      ))}
    </div>
  );
}
