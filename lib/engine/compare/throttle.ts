import { setTimeout } from 'node:timers/promises';

/** Waits until `rows` more rows keep within the rate. */
export type Throttle = (rows: number) => Promise<void>;

export function throttleTo(rowsPerSecond: number | null, signal: AbortSignal): Throttle {
  let due = performance.now();
  return async (rows) => {
    if (rowsPerSecond === null) return;
    // Time spent waiting for the other side counts, but earns little more than this batch, so no burst follows a pause.
    due = Math.max(due + (rows / rowsPerSecond) * 1000, performance.now() - 250);
    await setTimeout(Math.max(0, due - performance.now()), undefined, { signal });
  };
}
