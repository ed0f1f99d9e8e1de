'use client';

import { keepPreviousData, useQuery, useQueryClient, type UseQueryResult } from '@tanstack/react-query';
import { post, request, unwrap } from './rest';

/** The milliseconds until the next read, or false for none. */
export type Interval<T> = number | ((data: T | undefined) => number | false);

interface Options<T> {
  /** Makes the read live: it is repeated while its tab shows, and after every action. */
  every?: Interval<T>;
  /** Makes it a POST. */
  body?: object;
  /** Keeps the answer of the last path until that of the new one is here. */
  keep?: boolean;
}

/** Reads a REST route, unless `path` is null. */
export function useRead<T>(path: string | null, { every, body, keep }: Options<T> = {}): UseQueryResult<T> {
  const live = every !== undefined;
  const route = path ?? '';
  return useQuery<T>({
    queryKey: [route, body],
    queryFn: ({ signal }) =>
      (body ? post<T>(route, body, signal) : request<T>(route, { signal })).then(unwrap),
    enabled: path !== null,
    placeholderData: keep ? keepPreviousData : undefined,
    refetchInterval: typeof every === 'function' ? ({ state }) => every(state.data) : every,
    refetchOnWindowFocus: live,
    meta: { live },
  });
}

/** Gives a function that reads again all that is under `route` or, with none, all that is live. */
export function useRefresh(route?: string): () => void {
  const client = useQueryClient();
  const filters: Parameters<typeof client.cancelQueries>[0] = {
    predicate: ({ queryKey, meta }) => (route ? queryKey[0].startsWith(route) : meta?.live === true),
  };
  // Invalidating leaves a first read running, and its answer may be from before the change.
  return () => void client.cancelQueries(filters).then(() => client.invalidateQueries(filters));
}
