import { availableParallelism } from 'node:os';
import type { Session } from '../../connectors/connector';
import { emptyTally, type Tally } from '../../core/compare/tally';
import type { Plan } from '../../core/plan/plan';
import type { Difference } from '../../core/run/difference';
import type { RunOptions } from '../../core/run/options';
import { type Both, bothSides } from '../../core/side';
import { withDatabases, type Database } from '../databases';
import { DigestScore, digestRange } from './digest-range';
import type { Ledger, Slice, Work } from './ledger';
import { type Lane, streamRange } from './stream-range';
import { throttleTo } from './throttle';

const DIFFERENCES_PER_RECORD = 500;
const BYTES_PER_RECORD = 4 << 20;

/** A rate limit is there to spare the source, so it is also read through one connection. */
export function laneCount({ parallelism, maxRowsPerSecond }: RunOptions): number {
  return parallelism ?? (maxRowsPerSecond === null ? Math.min(4, availableParallelism()) : 1);
}

export interface Scan {
  plan: Plan;
  ends: Both<Database>;
  strategy: Work['strategy'];
  ledger: Ledger;
  signal: AbortSignal;
}

/** Scans slices, several at a time, until the ledger has none left or the difference limit is passed. */
export async function scanSlices({ plan, ends, strategy, ledger, signal }: Scan): Promise<void> {
  const stop = new AbortController();
  const stopped = AbortSignal.any([signal, stop.signal]);
  const throttles = bothSides(() => throttleTo(plan.options.maxRowsPerSecond, stopped));
  const score = new DigestScore();
  const limitPassed = Symbol('limit passed');

  async function scanSlice(lane: Lane, slice: Slice, tally: Tally): Promise<void> {
    let found: Difference[] = [];
    let weight = 0;
    const record = async (): Promise<void> => {
      if (found.length > 0 && !(await ledger.record(slice, found))) stop.abort(limitPassed);
      stopped.throwIfAborted();
      found = [];
      weight = 0;
    };
    const atOnce = Math.min(DIFFERENCES_PER_RECORD, plan.options.maxEmittedDifferences + 1);
    for await (const difference of strategy === 'DIGEST'
      ? digestRange(lane, slice.keys, tally, score)
      : streamRange(lane, slice.keys, tally)) {
      weight += Math.min(difference.locator?.weight ?? 1000, 1 << 17);
      if (found.push(difference) >= atOnce || weight >= BYTES_PER_RECORD) await record();
    }
    await record();
    await ledger.finish(slice, tally);
  }

  const runLane = (): Promise<void> =>
    withDatabases(ends, stopped, async (databases) => {
      let sessions: Both<Session> | undefined;
      for (;;) {
        const tally = emptyTally();
        const slice = await ledger.claim(tally);
        if (!slice) return;
        sessions ??= await databases.readBoth();
        await scanSlice({ plan, sessions, throttles, signal: stopped }, slice, tally);
      }
    }).catch((error: unknown) => stop.abort(error));

  await Promise.all(Array.from({ length: laneCount(plan.options) }, runLane));
  signal.throwIfAborted();
  if (stop.signal.aborted && stop.signal.reason !== limitPassed) throw stop.signal.reason;
}
