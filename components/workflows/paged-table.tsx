'use client';

import { type ReactNode, useState } from 'react';
import type { Page } from '@/lib/core/views';
import { Note } from '../ui/note';
import { Pager } from '../ui/pager';
import { Loading } from '../ui/states';
import { Table } from '../ui/table';
import { type Interval, useRead } from '../ui/use-read';

interface Shape<T> {
  headers: string[];
  /** What to say when there are no items. */
  empty: ReactNode;
  size?: number;
  /** The rows of one item. */
  children: (item: T, index: number) => ReactNode;
}

const PAGE_SIZE = 100;

function PageOfTable<T>({
  page: { items, total },
  offset,
  onOffset,
  headers,
  empty,
  size = PAGE_SIZE,
  children,
}: Shape<T> & { page: Page<T>; offset: number; onOffset: (offset: number) => void }): ReactNode {
  if (total === 0) return <p className="px-4 py-10 text-center text-soft">{empty}</p>;
  return (
    <>
      <Table
        className="text-xs [&_td]:h-8 [&_td]:py-1"
        columns={Object.fromEntries(headers.map((header) => [header, '']))}
      >
        {items.map(children)}
      </Table>
      <div className="sticky bottom-0 rounded-b-lg border-t bg-surface px-3 py-1 empty:hidden">
        <Pager {...{ size, offset, total }} labels={['Previous', 'Next']} onChange={onOffset} />
      </div>
    </>
  );
}

/** A page at a time of a list that is already here. */
export function LocalTable<T>({ items, ...shape }: Shape<T> & { items: T[] }): ReactNode {
  const [offset, setOffset] = useState(0);
  const page = { items: items.slice(offset, offset + (shape.size ?? PAGE_SIZE)), total: items.length };
  return <PageOfTable {...shape} page={page} offset={offset} onOffset={setOffset} />;
}

/** A page at a time of a route, which ends in its query string. */
export function RemoteTable<T>({
  route,
  every,
  ...shape
}: Shape<T> & { route: string; every?: Interval<Page<T>> }): ReactNode {
  const [offset, setOffset] = useState(0);
  const { data, error } = useRead(`${route}&limit=${shape.size ?? PAGE_SIZE}&offset=${offset}`, { every });
  // The last page stays until the next is here, and with it the focus on its buttons.
  const [shown, setShown] = useState<{ page: Page<T>; offset: number }>();
  if (data && data !== shown?.page) setShown({ page: data, offset });
  return (
    <>
      <Note kind="error" className="m-3">
        {error?.message}
      </Note>
      {shown ? (
        <PageOfTable {...shape} {...shown} onOffset={setOffset} />
      ) : (
        !error && <Loading>Loading</Loading>
      )}
    </>
  );
}
