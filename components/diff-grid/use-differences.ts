'use client';

import { useEffect, useState } from 'react';
import type { Failure } from '@/lib/core/errors';
import type { DifferenceView, Layout } from '@/lib/core/run/summary';
import type { Page } from '@/lib/core/views';
import { read } from '../ui/use-resource';
import { type GridRow, toGridRow } from './grid-row';
import { grownLengths, type Lengths } from './widths';

const PAGE = 200;
const KEPT_PAGES = 12;
/** While the scrollbar is dragged, the pages that fly past are not asked for. */
const PAUSE_MS = 50;

export interface Differences {
  rowAt: (index: number) => GridRow | undefined;
  lengths: Lengths;
  failure: Failure | undefined;
}

/** Loads the pages around the rows in view. When `version` changes, the old rows stay until the new ones arrive. */
export function useDifferences(
  route: string,
  layout: Layout,
  version: string,
  first: number,
  last: number,
): Differences {
  const [pages, setPages] = useState(new Map<number, { version: string; rows: GridRow[] }>());
  const [failure, setFailure] = useState<Failure>();
  const wanted = [...new Set([first, last].map((index) => Math.floor(index / PAGE)))].find(
    (page) => pages.get(page)?.version !== version,
  );
  const [stableLayout] = useState(layout);
  const [lengths, setLengths] = useState(() => grownLengths(layout, []));

  useEffect(() => {
    if (wanted === undefined) return;
    const left = new AbortController();
    const load = async (): Promise<void> => {
      const result = await read<Page<DifferenceView>>(
        `${route}&limit=${PAGE}&offset=${wanted * PAGE}`,
        left.signal,
      );
      if (left.signal.aborted) return;
      setFailure(result.ok ? undefined : result.error);
      if (!result.ok) {
        if (result.error.code === 'UNAVAILABLE') timer = setTimeout(() => void load(), 3000);
        return;
      }
      const rows = result.value.items.map((item) => toGridRow(item, stableLayout));
      setLengths((before) => grownLengths(stableLayout, rows, before));
      setPages(
        (before) =>
          new Map([
            ...[...before].filter(([page]) => Math.abs(page - wanted) <= KEPT_PAGES / 2),
            [wanted, { version, rows }],
          ]),
      );
    };
    let timer = setTimeout(() => void load(), wanted === 0 ? 0 : PAUSE_MS);
    return () => {
      left.abort();
      clearTimeout(timer);
    };
  }, [route, stableLayout, version, wanted]);

  return { rowAt: (index) => pages.get(Math.floor(index / PAGE))?.rows[index % PAGE], lengths, failure };
}
