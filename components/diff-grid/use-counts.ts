'use client';

import { useQueries } from '@tanstack/react-query';
import type { Failure } from '@/lib/core/errors';
import { counterOf, type Counters, differenceTypes } from '@/lib/core/run/difference';
import type { RunSummary } from '@/lib/core/run/summary';
import type { Page } from '@/lib/core/views';
import { request, unwrap } from '../ui/rest';
import { useRead } from '../ui/use-read';
import { type GridFilter, isNarrow, queryOf } from './grid-filter';
import { totalOf, type TypeCounts } from './selection';

export function keptAll({ notices }: RunSummary): boolean {
  return notices.every(({ code }) => code !== 'DIFFERENCES_NOT_KEPT');
}

interface Counts {
  open: TypeCounts;
  /** Those that are no longer open: fixed by a reconcile, found gone, or `accepted`. */
  fixed: number;
  accepted?: number;
}

/** How many rows the run lists under a filter. Its own counters say so, unless they count other rows too. */
export function useCounts(run: RunSummary, filter: GridFilter): { counts?: Counts; error?: Failure | null } {
  const types = differenceTypes.filter((type) => (filter.type ?? type) === type);
  const countsOf = (counters: Counters): TypeCounts =>
    Object.fromEntries(types.map((type) => [type, counters[counterOf[type]]]));
  const [left, found] = [countsOf(run), countsOf(run.found)];
  const fixed = totalOf(found) - totalOf(left);

  const accepts = run.acceptedCount > 0;
  const narrowed = isNarrow(filter) || !keptAll(run);
  const mustAsk = narrowed || accepts;
  const remaining = types.filter((type) => narrowed && left[type]);
  const routeOf = (query: string): string =>
    `/data-comparison/runs/${run.jobId}/differences/ids?${query}&limit=1`;
  const whole = useRead<Page<unknown>>(
    mustAsk && (fixed > 0 || accepts) ? routeOf(`${queryOf(filter)}&state=ALL`) : null,
  );
  const accepted = useRead<Page<unknown>>(accepts ? routeOf(`${queryOf(filter)}&state=ACCEPTED`) : null);
  const parts = useQueries({
    queries: remaining
      .map((type) => routeOf(queryOf({ ...filter, type })))
      .map((route) => ({
        queryKey: [route] as const,
        queryFn: ({ signal }: { signal: AbortSignal }) =>
          request<Page<unknown>>(route, { signal }).then(unwrap),
      })),
  });
  if (!mustAsk) return { counts: { open: left, fixed } };

  const error = [whole, ...parts].find(({ error }) => error)?.error;
  // The grid does not wait for `whole`, or it would lose its place when the first row is fixed.
  if (parts.some(({ data }) => !data)) return { error };
  const open = narrowed
    ? Object.fromEntries(remaining.map((type, place) => [type, parts[place]?.data?.total]))
    : left;
  const closed = Math.max(0, (whole.data?.total ?? 0) - totalOf(open));
  return { counts: { open, fixed: closed, accepted: accepted.data?.total }, error };
}
