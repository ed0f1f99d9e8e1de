'use client';

import { useQueries, useQueryClient } from '@tanstack/react-query';
import { useState } from 'react';
import type { Failure } from '@/lib/core/errors';
import type { DifferenceView, Layout } from '@/lib/core/run/summary';
import { request, unwrap } from '../ui/rest';
import { useSettled } from '../ui/use-change';
import { type GridRow, toGridRow } from './grid-row';
import { grownLengths, type Lengths } from './widths';

const PAGE_ROWS = 200;
const PAGE_CELLS = 10_000;
/** While the scrollbar is dragged, the pages that fly past are not asked for. */
const PAUSE_MS = 50;

interface Loaded {
  rows: GridRow[];
  next: string | null;
}

export interface Differences {
  rowAt: (index: number) => GridRow | undefined;
  lengths: Lengths;
  /** The first row with a red cell among those that were loaded. */
  firstRed: GridRow | undefined;
  error: Failure | undefined;
}

/** Holds only the pages around the rows in view, so memory does not grow with the run. */
export function useDifferences(
  route: string,
  layout: Layout,
  { first, last, count }: { first: number; last: number; count: number },
): Differences {
  const client = useQueryClient();
  const [size, setSize] = useState(Math.min(PAGE_ROWS, Math.ceil(PAGE_CELLS / layout.columns.length)));
  const [lengths, setLengths] = useState(() => grownLengths(layout, []));
  const [firstRed, setFirstRed] = useState<GridRow>();

  async function load(page: number, signal: AbortSignal): Promise<Loaded> {
    // A cursor is quicker than an offset, but only that of an up-to-date page leads to the same rows.
    const before = client.getQueryState<Loaded>([route, size, page - 1]);
    const after = before?.isInvalidated === false && before.data?.next;
    const start = after ? `after=${encodeURIComponent(after)}` : `offset=${page * size}`;
    const { items, next } = await request<{ items: DifferenceView[]; next: string | null }>(
      `${route}&limit=${size}&${start}`,
      { signal },
    ).then(unwrap);
    // The server cuts a page of large rows short. Smaller pages leave no gap.
    if (next && items.length < size) setSize((now) => Math.min(now, Math.ceil(items.length / 2) || 1));
    const rows = items.map((item) => toGridRow(item, layout));
    setLengths((known) => grownLengths(layout, rows, known));
    setFirstRed((known) => known ?? rows.find(({ type, fixed }) => type === 'ROW_MISMATCH' && !fixed));
    return { rows, next };
  }

  const pageOf = (index: number): number => Math.floor(Math.max(0, Math.min(count - 1, index)) / size);
  const span = useSettled(`${pageOf(first - size / 2)} ${pageOf(last + size / 2)}`, PAUSE_MS);
  const [from = 0, to = 0] = span.split(' ').map(Number);
  const pages = useQueries({
    queries: Array.from({ length: to - from + 1 }, (_, place) => ({
      queryKey: [route, size, from + place] as const,
      queryFn: ({ signal }: { signal: AbortSignal }) => load(from + place, signal),
      retry: (_count: number, { code }: Failure) => code === 'UNAVAILABLE',
      structuralSharing: false,
    })),
  });
  return {
    rowAt: (index) => pages[Math.floor(index / size) - from]?.data?.rows[index % size],
    lengths,
    firstRed,
    error: pages.find(({ failureReason }) => failureReason)?.failureReason ?? undefined,
  };
}
