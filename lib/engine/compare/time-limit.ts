import { RowproofError } from '../../core/errors';

/** Gives `work` a signal that also aborts, with `QUERY_TIMEOUT`, when what is left of a table's time is up. */
export async function withTimeLimit<T>(
  { seconds, usedMs = 0 }: { seconds: number; usedMs?: number },
  signal: AbortSignal,
  work: (stopped: AbortSignal) => Promise<T>,
): Promise<T> {
  const late = new RowproofError(
    'QUERY_TIMEOUT',
    `Job timed out after ${seconds}s. Raise Max runtime (maxRuntimeSeconds), or compare the table in slices.`,
  );
  const leftMs = seconds * 1000 - usedMs;
  if (leftMs <= 0) throw late;
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(late), leftMs);
  try {
    return await work(AbortSignal.any([signal, timeout.signal]));
  } finally {
    clearTimeout(timer);
  }
}
