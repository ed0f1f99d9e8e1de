'use client';

import { useCallback, useEffect, useState } from 'react';
import type { Failure } from '@/lib/core/errors';
import type { ActionResult } from '@/lib/core/views';

export const UNREACHABLE: Failure = {
  code: 'UNAVAILABLE',
  message: 'Rowproof did not answer. Check that it is running, and try again.',
};

/** Reads go through REST, because server actions run one at a time and would queue behind each other. */
export async function read<T>(path: string | Request, signal?: AbortSignal): Promise<ActionResult<T>> {
  try {
    const response = await fetch(path, { signal });
    const body = (await response.json()) as T & { error: Failure };
    return response.ok ? { ok: true, value: body } : { ok: false, error: body.error };
  } catch {
    return { ok: false, error: UNREACHABLE };
  }
}

export interface Resource<T> {
  data: T | undefined;
  failure: Failure | undefined;
  reload: () => void;
}

/** Reads a route, and again after `pause` milliseconds if that gives a number. The last good data stays while it does. */
export function useResource<T>(
  path: string | null,
  pause?: (data: T | undefined) => number | null,
): Resource<T> {
  const [state, setState] = useState<{ path?: string; data?: T; failure?: Failure }>({});
  const [round, setRound] = useState(0);
  const reload = useCallback(() => setRound((before) => before + 1), []);

  useEffect(() => {
    if (path === null) return;
    const left = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const load = async (): Promise<void> => {
      const result = await read<T>(path, left.signal);
      if (left.signal.aborted) return;
      setState((before) =>
        result.ok
          ? { path, data: result.value }
          : { path, data: before.path === path ? before.data : undefined, failure: result.error },
      );
      const wait = pause?.(result.ok ? result.value : undefined) ?? null;
      if (wait !== null) timer = setTimeout(() => void load(), wait);
    };
    void load();
    return () => {
      left.abort();
      clearTimeout(timer);
    };
  }, [path, pause, round]);

  return state.path === path
    ? { data: state.data, failure: state.failure, reload }
    : { data: undefined, failure: undefined, reload };
}
