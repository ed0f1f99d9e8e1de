'use client';

import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import type { QueryResult } from '@/lib/core/apps/views';
import type { Failure } from '@/lib/core/errors';
import { post, unwrap } from '../ui/rest';

export type SqlRun = UseMutationResult<{ result: QueryResult; milliseconds: number }, Failure, object>;

/** Runs queries at a route. Only the latest one's answer is kept. */
export function useSqlRun(path: string): SqlRun {
  return useMutation({
    async mutationFn(body: object) {
      const start = performance.now();
      const result = await post<QueryResult>(path, body).then(unwrap);
      return { result, milliseconds: performance.now() - start };
    },
  });
}
