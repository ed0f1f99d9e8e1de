/** The one executor. A run of an entity, of the command line or of a workflow's table differs only in its steps. */
import { RowproofError } from '../../core/errors';

/** Scans one more slice that nobody has. False when none is free. */
export type Lane = (signal: AbortSignal) => Promise<boolean>;

export interface Steps<Result> {
  /** The limit, and how much of it earlier attempts have used. */
  time: { seconds: number; usedMs?: number };
  /** Cuts the table into slices, unless an earlier attempt has. Gives a lane for each slice that may be scanned at once. */
  plan(signal: AbortSignal): Promise<Lane[]>;
  /** False while other workers have slices, which may yet come back. */
  isScanned(): Promise<boolean>;
  /** Undefined when it has opened slices again. */
  conclude(signal: AbortSignal): Promise<Result | undefined>;
  close?(): Promise<void>;
}

/** Takes a run to its end. It throws `QUERY_TIMEOUT` past the time limit, and the reason of `signal` when that aborts. */
export function executeRun<Result>(steps: Steps<Result>, signal: AbortSignal): Promise<Result> {
  return within(steps, signal, async (stopped) => {
    const lanes = await steps.plan(stopped);
    for (;;) {
      do await drain(lanes, stopped);
      while (!(await steps.isScanned()));
      const result = await steps.conclude(stopped);
      if (result !== undefined) return result;
    }
  });
}

/** Scans slices of a run that another worker takes to its end. */
export function helpRun(steps: Steps<unknown>, signal: AbortSignal): Promise<void> {
  return within(steps, signal, async (stopped) => drain(await steps.plan(stopped), stopped));
}

/** The first lane that fails stops the others. */
async function drain(lanes: Lane[], signal: AbortSignal): Promise<void> {
  const failed = new AbortController();
  const stopped = AbortSignal.any([signal, failed.signal]);
  await Promise.all(
    lanes.map(async (lane) => {
      try {
        while (!stopped.aborted && (await lane(stopped)));
      } catch (error) {
        failed.abort(error);
      }
    }),
  );
  stopped.throwIfAborted();
}

async function within<T>(
  steps: Steps<unknown>,
  signal: AbortSignal,
  work: (stopped: AbortSignal) => Promise<T>,
): Promise<T> {
  const { seconds, usedMs = 0 } = steps.time;
  const timeout = new AbortController();
  const stopped = AbortSignal.any([signal, timeout.signal]);
  const message = `Job timed out after ${seconds}s. Raise Max runtime (maxRuntimeSeconds), or compare the table in slices.`;
  const timer = setTimeout(
    () => timeout.abort(new RowproofError('QUERY_TIMEOUT', message)),
    Math.max(0, seconds * 1000 - usedMs),
  );
  try {
    return await work(stopped);
  } catch (error) {
    throw stopped.aborted ? stopped.reason : error;
  } finally {
    clearTimeout(timer);
    await steps.close?.();
  }
}
