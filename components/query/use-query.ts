'use client';

import { useRef, useState } from 'react';
import type { QueryResult } from '@/lib/core/apps/views';
import type { ActionResult } from '@/lib/core/views';
import { post } from './post';

export interface QueryState {
  running: boolean;
  answer?: ActionResult<QueryResult>;
  milliseconds?: number;
}

/** Runs queries at a route. Only the latest one's answer is kept. */
export function useQuery(path: string): QueryState & { run: (request: object) => void; clear: () => void } {
  const [state, setState] = useState<QueryState>({ running: false });
  const latest = useRef<object>(null);
  async function run(request: object): Promise<void> {
    latest.current = request;
    setState({ running: true });
    const start = performance.now();
    const answer = await post<QueryResult>(path, request);
    if (latest.current === request)
      setState({ running: false, answer, milliseconds: performance.now() - start });
  }
  function clear(): void {
    latest.current = null;
    setState({ running: false });
  }
  return { ...state, run: (request) => void run(request), clear };
}
