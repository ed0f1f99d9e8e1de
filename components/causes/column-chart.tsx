'use client';

import clsx from 'clsx';
import type { ReactNode } from 'react';
import type { RunSummary } from '@/lib/core/run/summary';
import { countOf, formatCount } from '@/lib/core/wording';

interface Props {
  /** Largest first. */
  counts: RunSummary['differencesByColumn'];
  chosen: string | undefined;
  onChoose: (column: string | null) => void;
}

export function ColumnChart({ counts, chosen, onChoose }: Props): ReactNode {
  const most = counts[0]?.count ?? 1;
  return (
    <figure>
      <figcaption className="mb-1 text-xs font-medium">By column</figcaption>
      <ul className="-mx-1 max-h-33 overflow-y-auto">
        {counts.map(({ column, count }) => (
          <li key={column}>
            <button
              type="button"
              aria-pressed={column === chosen}
              aria-label={`${column}: ${countOf(count, 'row')}`}
              title={column}
              onClick={() => onChoose(column === chosen ? null : column)}
              className={clsx(
                'grid h-6 w-full cursor-pointer grid-cols-[7rem_1fr_3.75rem] items-center gap-2 rounded px-1 text-left text-xs -outline-offset-2',
                column === chosen ? 'bg-accent-tint' : 'hover:bg-sunken',
              )}
            >
              <span className="truncate font-mono">{column}</span>
              <span
                className="h-2 min-w-0.5 rounded-xs bg-bad-fill"
                style={{ width: `${(count / most) * 100}%` }}
              />
              <span className="text-right text-soft tabular-nums">{formatCount(count)}</span>
            </button>
          </li>
        ))}
      </ul>
    </figure>
  );
}
