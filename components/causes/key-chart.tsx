'use client';

import clsx from 'clsx';
import { type KeyboardEvent, type ReactNode, useState } from 'react';
import type { Breakdown, KeySpanView } from '@/lib/core/causes/cause';
import { differenceLabels, type DifferenceType } from '@/lib/core/run/difference';
import { formatCount } from '@/lib/core/wording';

const FILLS: Partial<Record<DifferenceType, string>> = {
  ROW_MISMATCH: 'bg-bad-fill',
  MISSING_IN_TARGET: 'bg-accent-fill',
  MISSING_IN_SOURCE: 'bg-warn',
};
const fillOf = (type: DifferenceType): string => FILLS[type] ?? 'bg-soft';

export function keysOf({ firstKey, lastKey }: KeySpanView): string {
  return firstKey === lastKey ? `key ${firstKey}` : `keys ${firstKey} to ${lastKey}`;
}

const describe = (span: KeySpanView): string =>
  `${differenceLabels[span.differenceType]}: ${formatCount(span.count)}, ${keysOf(span)}`;

interface Props {
  breakdown: Breakdown;
  /** The run stopped at its limit, so the chart ends before the table does. */
  capped: boolean;
  chosen: string | undefined;
  onChoose: (id: string | null) => void;
}

/** A stack of bars for each equal part of the key order. It is one tab stop, in which the arrows move. */
export function KeyChart({ breakdown: { parts, spans }, capped, chosen, onChoose }: Props): ReactNode {
  const [pointed, setPointed] = useState<KeySpanView>();
  const stacks = Array.from({ length: parts }, (_, part) => spans.filter((span) => span.part === part));
  const most = Math.max(...stacks.map((stack) => stack.reduce((sum, { count }) => sum + count, 0)));
  const types = [...new Set(spans.map(({ differenceType }) => differenceType))];
  const stop = spans.find(({ id }) => id === chosen) ?? spans[0];

  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const bars = [...event.currentTarget.querySelectorAll('button')];
    bars[bars.findIndex((bar) => bar === event.target) + step]?.focus();
  }

  return (
    <figure className="text-xs">
      <figcaption className="mb-1 flex flex-wrap items-center gap-x-2.5">
        <span className="mr-auto font-medium">Along the key range</span>
        {types.map((type) => (
          <span key={type} className="flex items-center gap-1 text-soft">
            <span className={clsx('size-2 rounded-xs', fillOf(type))} />
            {differenceLabels[type]}
          </span>
        ))}
      </figcaption>
      <div
        role="toolbar"
        aria-label="Parts of the key range"
        onKeyDown={onKeyDown}
        className="flex h-14 gap-px border-b border-edge"
      >
        {stacks.map((stack, part) => (
          <div key={part} className="flex min-w-0 flex-1 flex-col-reverse bg-sunken">
            {stack.map((span) => (
              <button
                key={span.id}
                type="button"
                tabIndex={span === stop ? 0 : -1}
                aria-label={describe(span)}
                aria-pressed={span.id === chosen}
                onClick={() => onChoose(span.id === chosen ? null : span.id)}
                onFocus={() => setPointed(span)}
                onMouseEnter={() => setPointed(span)}
                onBlur={() => setPointed(undefined)}
                onMouseLeave={() => setPointed(undefined)}
                className={clsx(
                  'min-h-1 cursor-pointer hover:brightness-125',
                  fillOf(span.differenceType),
                  stop?.id === chosen && span !== stop && 'opacity-35',
                )}
                style={{ height: `${(span.count / most) * 100}%` }}
              />
            ))}
          </div>
        ))}
      </div>
      <p className="mt-0.5 flex justify-between text-soft">
        {pointed ? (
          <span className="truncate text-ink">{describe(pointed)}</span>
        ) : (
          <>
            <span>First key</span>
            <span>{capped ? 'Where the run stopped' : 'Last key'}</span>
          </>
        )}
      </p>
    </figure>
  );
}
