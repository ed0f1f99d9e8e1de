import { setTimeout } from 'node:timers/promises';
import type { RunOptions } from '../../core/run/options';

/** Waits until `rows` more rows keep within the rate. */
export type Throttle = (rows: number, signal: AbortSignal) => Promise<void>;

/** How many rows the rate limit allows in that time; infinite without a limit. */
export function rowsIn(seconds: number, { maxRowsPerSecond }: RunOptions): number {
  return Math.ceil((maxRowsPerSecond ?? Infinity) * seconds);
}

/** A server answers a query as fast as it can, so under a rate limit none asks for more rows than this. */
export function rowsPerQuery(options: RunOptions): number {
  return rowsIn(0.5, options);
}

/** `sharers` says how many readers divide the rate among them just now. */
export function throttleTo(rowsPerSecond: number | null, sharers = (): number => 1): Throttle {
  let due = performance.now();
  return async (rows, signal) => {
    if (rowsPerSecond === null) return;
    // Time spent waiting for the other side counts, but earns little more than this batch, so no burst follows a pause.
    due = Math.max(due + ((rows * sharers()) / rowsPerSecond) * 1000, performance.now() - 250);
    await setTimeout(Math.max(0, due - performance.now()), undefined, { signal });
  };
}
