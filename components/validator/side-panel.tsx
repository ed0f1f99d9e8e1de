'use client';

import clsx from 'clsx';
import { Tabs } from 'radix-ui';
import { type ReactNode, useState, useSyncExternalStore } from 'react';
import { formatCount } from '@/lib/core/wording';

export interface PanelTab {
  label: string;
  count?: number;
  /** Its count is of things that limit the verdict. */
  warning?: boolean;
  content: ReactNode;
}

/** Tailwind's `xl`. */
const WIDE = '(min-width: 80rem)';

function onResize(notify: () => void): () => void {
  addEventListener('resize', notify);
  return () => removeEventListener('resize', notify);
}

/** Until the user says otherwise, the panel is open wherever it leaves a grid enough room. */
export function usePanelOpen(besideGrid: boolean): [open: boolean, toggle: () => void] {
  const wide = useSyncExternalStore(
    onResize,
    () => matchMedia(WIDE).matches,
    () => true,
  );
  const [chosen, choose] = useState<boolean>();
  const open = !besideGrid || (chosen ?? wide);
  return [open, () => choose(!open)];
}

/** It becomes part of an element's id. */
const valueOf = (label: string): string => label.replaceAll(' ', '-');

interface Props {
  tabs: (PanelTab | false)[];
  open: boolean;
  /** In a narrow window it lies over a grid, which it would squeeze. */
  besideGrid: boolean;
}

/** Every tab stays mounted, so that each keeps its place and goes on following its jobs. */
export function SidePanel({ tabs, open, besideGrid }: Props): ReactNode {
  const offered = tabs.filter((tab) => tab !== false);
  const [chosen, choose] = useState<string>();
  const values = offered.map(({ label }) => valueOf(label));
  const shown = values.find((value) => value === chosen) ?? values[0];
  return (
    <Tabs.Root asChild value={shown} onValueChange={choose}>
      <aside
        aria-label="Side panel"
        className={clsx(
          'w-92 shrink-0 flex-col border-l bg-surface',
          open ? 'flex' : 'hidden',
          besideGrid && 'inset-y-0 right-0 z-20 max-xl:absolute max-xl:shadow-xl',
        )}
      >
        <Tabs.List aria-label="About the run" className="flex h-11 shrink-0 gap-3.5 border-b px-4">
          {offered.map(({ label, count, warning }) => (
            <Tabs.Trigger
              key={label}
              value={valueOf(label)}
              className="-mb-px cursor-pointer border-b-2 border-transparent text-xs font-medium whitespace-nowrap text-soft hover:text-ink data-[state=active]:border-accent data-[state=active]:text-ink"
            >
              {label}{' '}
              {count ? (
                <span className={clsx('rounded px-1', warning ? 'bg-warn-tint text-warn' : 'bg-sunken')}>
                  {count > 99 ? '99+' : formatCount(count)}
                </span>
              ) : null}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {offered.map(({ label, content }) => (
          <Tabs.Content
            key={label}
            forceMount
            value={valueOf(label)}
            // A tab that is in use stays, though another run may open on a different one.
            onClick={() => choose(valueOf(label))}
            className="relative min-h-0 flex-1 overflow-y-auto -outline-offset-2 data-[state=inactive]:hidden"
          >
            {content}
          </Tabs.Content>
        ))}
      </aside>
    </Tabs.Root>
  );
}
