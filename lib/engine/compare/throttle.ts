import { setTimeout } from 'node:timers/promises';

/** Waits until `rows` more rows keep within the rate. */
export type Throttle = (rows: number) => Promise<void>;

export function throttleTo(rowsPerSecond: number | null, signal: AbortSignal): Throttle {
  let due = 0;
  return async (rows) => {
    if (rowsPerSecond === null) return;
    // Time spent idle earns a quarter of a second at most, so a pause is not followed by a burst.
    due = Math.max(due || performance.now(), performance.now() - 250) + (rows / rowsPerSecond) * 1000;
    await setTimeout(Math.max(0, due - performance.now()), undefined, { signal });
  };
}
