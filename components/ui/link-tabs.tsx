'use client';

import clsx from 'clsx';
import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';
import { Link } from './link';

export type LinkTab = readonly [href: string, label: string];

/** Tabs that are pages. The current one is `current`, or else the one with the longest address that the path starts with. */
export function LinkTabs({
  label,
  tabs,
  current,
}: {
  label: string;
  tabs: readonly LinkTab[];
  current?: string;
}): ReactNode {
  const path = usePathname();
  const within = tabs.map(([href]) => href).filter((href) => `${path}/`.startsWith(`${href}/`));
  const shown = current ?? within.toSorted((one, other) => other.length - one.length)[0];
  return (
    <nav aria-label={label} className="mb-4 flex gap-5 border-b">
      {tabs.map(([href, text]) => (
        <Link
          key={href}
          href={href}
          aria-current={href === shown ? 'page' : undefined}
          className={clsx(
            '-mb-px border-b-2 pb-2 font-medium whitespace-nowrap',
            href === shown ? 'border-accent' : 'border-transparent text-soft hover:text-ink',
          )}
        >
          {text}
        </Link>
      ))}
    </nav>
  );
}
