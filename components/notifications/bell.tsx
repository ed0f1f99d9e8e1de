'use client';

import clsx from 'clsx';
import { Bell as BellIcon, CircleAlert, Info, TriangleAlert } from 'lucide-react';
import { Popover } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { markRead } from '@/app/actions/notifications';
import type { Severity } from '@/lib/core/events/catalog';
import type { BellView } from '@/lib/core/events/views';
import { Button, buttonClass } from '../ui/button';
import { Link } from '../ui/link';
import { Note } from '../ui/note';
import { Pager } from '../ui/pager';
import { Loading } from '../ui/states';
import { Time } from '../ui/time';
import { useAction } from '../ui/use-action';
import { useRead, useRefresh } from '../ui/use-read';

const PAGE = 20;

const ICONS = {
  INFO: [Info, 'text-soft'],
  WARNING: [TriangleAlert, 'text-warn'],
  CRITICAL: [CircleAlert, 'text-bad'],
} as const satisfies Record<Severity, unknown>;

function Entry({ entry, onOpen }: { entry: BellView['items'][number]; onOpen: () => void }): ReactNode {
  const [Icon, colour] = ICONS[entry.severity];
  return (
    <Link
      href={entry.link}
      onClick={onOpen}
      className="flex gap-2.5 px-3 py-2.5 -outline-offset-2 hover:bg-sunken"
    >
      <Icon
        role="img"
        aria-label={entry.severity.toLowerCase()}
        className={clsx('mt-0.5 size-4 shrink-0', colour)}
      />
      <span className="min-w-0 flex-1 wrap-anywhere">
        <span className={clsx('block', !entry.read && 'font-semibold')}>{entry.title}</span>
        <span className="line-clamp-2 text-soft">{entry.inWords}</span>
        <span className="text-xs text-soft">
          <Time value={entry.createdAt} />
        </span>
      </span>
      {!entry.read && (
        <span role="img" aria-label="unread" className="mt-1.5 size-2 shrink-0 rounded-full bg-accent" />
      )}
    </Link>
  );
}

export function Bell(): ReactNode {
  const [open, setOpen] = useState(false);
  const [offset, setOffset] = useState(0);
  const route = `/api/notifications?limit=${PAGE}`;
  const newest = useRead<BellView>(route, { every: 5000 });
  const older = useRead<BellView>(offset > 0 ? `${route}&offset=${offset}` : null);
  const { data, error } = offset > 0 ? older : newest;
  const reload = useRefresh(route);
  const mark = useAction(markRead, reload);
  const unread = newest.data?.unreadCount ?? 0;
  const show = (shown: boolean): void => {
    setOpen(shown);
    setOffset(0);
    if (shown) reload();
  };

  return (
    <Popover.Root open={open} onOpenChange={show}>
      <Popover.Trigger
        aria-label={unread > 0 ? `Notifications, ${unread} unread` : 'Notifications'}
        className={clsx(buttonClass('quiet', true), 'relative')}
      >
        <BellIcon aria-hidden className="size-4" />
        {unread > 0 && (
          <span className="absolute -top-0.5 left-4 min-w-4 rounded-full bg-bad-fill px-1 text-[0.625rem] leading-4 font-semibold text-on-fill">
            {unread > 99 ? '99+' : unread}
          </span>
        )}
      </Popover.Trigger>
      <Popover.Content
        aria-label="Notifications"
        align="end"
        sideOffset={6}
        className="card z-30 flex max-h-[min(36rem,80vh)] w-md flex-col shadow-lg outline-none"
      >
        <div className="flex items-center border-b py-1.5 pr-1.5 pl-3">
          <h2 className="flex-1 font-semibold">Notifications</h2>
          <Button look="quiet" disabled={unread === 0} busy={mark.busy} onClick={() => mark.submit({})}>
            Mark all as read
          </Button>
        </div>
        <Note kind="error" className="m-3">
          {mark.message ?? error?.message}
        </Note>
        {!data && !error && <Loading>Loading notifications</Loading>}
        {data?.total === 0 && (
          <p className="px-6 py-10 text-center text-soft">
            Nothing yet. The events that you follow appear here.
          </p>
        )}
        <ul className="divide-y overflow-y-auto">
          {data?.items.map((entry) => (
            <li key={entry.id}>
              <Entry
                entry={entry}
                onOpen={() => {
                  show(false);
                  if (!entry.read) void markRead({ ids: [entry.id] }).then(reload, reload);
                }}
              />
            </li>
          ))}
        </ul>
        <div className="flex h-11 shrink-0 items-center border-t pr-1.5 pl-3">
          <Link href="/settings/notifications" className="link mr-auto" onClick={() => show(false)}>
            Choose events
          </Link>
          <Pager size={PAGE} offset={offset} total={newest.data?.total ?? 0} onChange={setOffset} />
        </div>
      </Popover.Content>
    </Popover.Root>
  );
}
