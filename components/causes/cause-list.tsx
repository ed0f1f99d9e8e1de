'use client';

import clsx from 'clsx';
import { BadgeCheck, Check, RotateCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { causeLabels, type CauseView } from '@/lib/core/causes/cause';
import { formatCount } from '@/lib/core/wording';
import { AcceptInRun } from '../acceptances/accept-in-run';
import { choicesOfCause } from '../acceptances/run-choices';
import { Button } from '../ui/button';
import { Plain } from '../ui/plain';

const SHOWN_AT_FIRST = 4;

export type Tolerate = (options: NonNullable<CauseView['tolerate']>['options']) => void;

/** Backticks enclose names and values. */
function Sentence({ text }: { text: string }): ReactNode {
  return text.split('`').map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <code key={index} className="rounded bg-line/60 px-1 text-xs">
        {part}
      </code>
    ),
  );
}

interface Props {
  causes: CauseView[];
  chosen: string | undefined;
  /** What a cause with no open row is called. */
  closed: string;
  onChoose: (id: string | null) => void;
  /** Absent when no run can be started. */
  onTolerate?: Tolerate;
}

export function CauseList({ causes, chosen, closed, onChoose, onTolerate }: Props): ReactNode {
  const [all, setAll] = useState(false);
  const folds = causes.length > SHOWN_AT_FIRST + 1;
  const shown = causes
    .toSorted((a, b) => Number(a.count === 0) - Number(b.count === 0))
    .filter(({ id }, index) => all || !folds || index < SHOWN_AT_FIRST || id === chosen);
  return (
    <>
      <ul>
        {shown.map(({ id, cause, count, explanation, suggestion, tolerate, columns }) => (
          <li
            key={id}
            className={clsx(
              'relative grid gap-0.5 border-b px-4 py-2 wrap-anywhere',
              id === chosen ? 'bg-accent-tint shadow-[inset_2px_0_var(--color-accent)]' : 'hover:bg-sunken',
            )}
          >
            <p className={clsx('flex items-center gap-1 text-xs font-semibold', count === 0 && 'text-good')}>
              {count === 0 && <Check aria-hidden className="size-3.5" />}
              {count === 0 ? closed : causeLabels[cause]}
              {count > 0 && (
                <span className="ml-auto font-medium text-soft tabular-nums">{formatCount(count)}</span>
              )}
            </p>
            <button
              type="button"
              aria-pressed={id === chosen}
              onClick={() => onChoose(id === chosen ? null : id)}
              className={clsx(
                'text-left after:absolute after:inset-0 cursor-pointer',
                count === 0 && 'text-soft',
              )}
            >
              <Sentence text={explanation} />
            </button>
            {count > 0 && (
              <p className="text-xs text-soft">
                <span className="[&_button]:relative">
                  <Plain>{suggestion}</Plain>
                </span>
                {tolerate && onTolerate && (
                  <button
                    type="button"
                    onClick={() => onTolerate(tolerate.options)}
                    className="link relative mt-0.5 block text-left"
                  >
                    <RotateCw aria-hidden className="mr-1 inline size-3 align-[-1px]" />
                    {tolerate.label}
                  </button>
                )}
                <AcceptInRun choicesIn={(table) => choicesOfCause({ cause, columns }, table)}>
                  {(open) => (
                    <button type="button" onClick={open} className="link relative mt-0.5 block text-left">
                      <BadgeCheck aria-hidden className="mr-1 inline size-3 align-[-1px]" />
                      Accept this cause
                    </button>
                  )}
                </AcceptInRun>
              </p>
            )}
          </li>
        ))}
      </ul>
      {folds && (
        <div className="border-b px-1">
          <Button look="quiet" aria-expanded={all} onClick={() => setAll(!all)}>
            {all ? 'Show fewer' : `Show all ${formatCount(causes.length)} causes`}
          </Button>
        </div>
      )}
    </>
  );
}
