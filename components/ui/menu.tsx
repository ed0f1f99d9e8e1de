'use client';

import clsx from 'clsx';
import { Ellipsis, type LucideIcon } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { Button } from './button';
import type { DialogOf } from './dialog-button';
import { Link } from './link';

export type MenuItem = { label: string; icon: LucideIcon; danger?: boolean } & (
  { href: string } | { onSelect: () => void } | { dialog: DialogOf }
);

interface Props {
  label: string;
  /** They may hold `false` for what the user may not do. */
  items: (MenuItem | false | undefined)[];
  trigger?: ReactNode;
}

export function Menu({ label, items, trigger }: Props): ReactNode {
  const [opened, setOpened] = useState<{ dialog: DialogOf }>();
  const offered = items.flatMap((item) => item || []);
  if (offered.length === 0) return null;
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>
        {trigger ?? <Button look="quiet" icon={Ellipsis} aria-label={label} />}
      </DropdownMenu.Trigger>
      <DropdownMenu.Content
        align="end"
        sideOffset={4}
        className="card z-30 min-w-44 p-1 text-left font-sans text-sm font-normal text-ink shadow-lg"
      >
        {offered.map((item) => {
          const className = clsx(
            'flex h-8 cursor-pointer items-center gap-2 rounded px-2 outline-none data-highlighted:bg-sunken',
            item.danger && 'text-bad',
          );
          const content = (
            <>
              <item.icon aria-hidden className="size-4 opacity-70" />
              {item.label}
            </>
          );
          return 'href' in item ? (
            <DropdownMenu.Item key={item.label} asChild className={className}>
              <Link href={item.href}>{content}</Link>
            </DropdownMenu.Item>
          ) : (
            <DropdownMenu.Item
              key={item.label}
              onSelect={'dialog' in item ? () => setOpened(item) : item.onSelect}
              className={className}
            >
              {content}
            </DropdownMenu.Item>
          );
        })}
      </DropdownMenu.Content>
      {opened?.dialog(() => setOpened(undefined))}
    </DropdownMenu.Root>
  );
}
