'use client';

import { useSearchParams } from 'next/navigation';
import type { Failure } from '@/lib/core/errors';
import { type Board, PAGE_OF_TABLES, tableStates } from '@/lib/core/signoff/board';
import { useTableSearch } from '../overview/use-table-search';
import { useRead } from '../ui/use-read';

const filters = [...tableStates, 'changed'] as const;
export type Filter = (typeof filters)[number];

export interface BoardView {
  board: Board | undefined;
  /** The board's items are not yet those that the address asks for. */
  loading: boolean;
  error: Failure | null;
  filter: Filter | undefined;
  typed: string;
  setTyped: (text: string) => void;
  offset: number;
}

const every = (board: Board | undefined): number => (board?.verdict ? 15_000 : 700);

/** A page of a sign-off's tables, kept fresh. The filter, the search and the page live in the address. */
export function useBoard(initial: Board | undefined): BoardView {
  const address = useSearchParams();
  const filter = filters.find((one) => one === address.get('show'));
  const { search, offset, typed, setTyped } = useTableSearch();

  const query = new URLSearchParams({
    ...(filter === 'changed' ? { changed: 'true' } : { state: filter ?? '' }),
    search,
    offset: String(offset),
    limit: String(PAGE_OF_TABLES),
  });
  const { data, error } = useRead(initial ? `/api/suites/${initial.id}/tables?${query}` : null, {
    every,
    keep: true,
  });
  const loading = !data && (filter !== undefined || search !== '' || offset > 0);
  return { board: data ?? initial, loading, error, filter, typed, setTyped, offset };
}
