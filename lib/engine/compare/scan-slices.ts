import { availableParallelism } from 'node:os';
import type { Session } from '../../connectors/connector';
import { emptyTally, type Tally } from '../../core/compare/tally';
import type { Plan } from '../../core/plan/plan';
import type { Difference } from '../../core/run/difference';
import type { RunOptions } from '../../core/run/options';
import { type Both, bothSides, sides } from '../../core/side';
import { withDatabases, type Database } from '../databases';
import { DigestScore, digestRange } from './digest-range';
import type { Slice, Work } from './ledger';
import { expectedSlices } from './ranges';
import { type Lane, streamRange } from './stream-range';
import { runInThread, type SliceLedger, type ThreadOrder } from './thread-lanes';
import { throttleTo } from './throttle';

const DIFFERENCES_PER_RECORD = 500;
const BYTES_PER_RECORD = 4 << 20;
const LANES_PER_THREAD = 2;
const LIMIT_PASSED = Symbol('limit passed');

/** A rate limit is there to spare the source, so a worker then reads it through one connection. */
export function laneCount({ parallelism, maxRowsPerSecond }: RunOptions): number {
  return parallelism ?? (maxRowsPerSecond === null ? Math.min(4, availableParallelism()) : 1);
}

export interface Scan {
  plan: Plan;
  ends: Both<Database>;
  strategy: Work['strategy'];
  ledger: SliceLedger;
  signal: AbortSignal;
  /** Open sessions for the first lane. They stay open, unless the scan is cut short. */
  lent?: Both<Session>;
}

/** What it takes to start lanes on other threads. */
export type Threads = Pick<ThreadOrder, 'sides' | 'spec'> & { entry: string };

/** Scans slices, several at a time, until the ledger has none left or the difference limit is passed. */
export async function scanSlices(scan: Scan, threads?: Threads): Promise<void> {
  const { plan, ends, strategy, signal } = scan;
  const lanes = laneCount(plan.options);
  const busyLanes = Math.min(lanes, expectedSlices(plan));
  // A rate limit is kept within one thread, and hashing leaves this process idle.
  const spreads = threads && strategy === 'STREAM' && plan.options.maxRowsPerSecond === null;
  const others = spreads ? Math.min(Math.ceil(busyLanes / LANES_PER_THREAD), availableParallelism()) - 1 : 0;
  if (!threads || others === 0) return scanLanes(scan, lanes);

  const stop = new AbortController();
  const stopped = AbortSignal.any([signal, stop.signal]);
  const ledger: SliceLedger = {
    claim: (tally) => scan.ledger.claim(tally),
    finish: (slice, tally) => scan.ledger.finish(slice, tally),
    async record(slice, differences) {
      if (!(await scan.ledger.record(slice, differences))) stop.abort(LIMIT_PASSED);
      return !stop.signal.aborted;
    },
  };
  const { entry, ...made } = threads;
  const share = Math.floor(lanes / (others + 1));
  const shares = [
    scanLanes({ ...scan, ledger, signal: stopped }, lanes - share * others),
    ...Array.from({ length: others }, () =>
      runInThread(entry, { ...made, ends, strategy, lanes: share }, ledger, stopped),
    ),
  ];
  await Promise.all(shares.map((work) => work.catch((error: unknown) => stop.abort(error))));
  throwIfFailed(signal, stop.signal);
}

function throwIfFailed(outer: AbortSignal, own: AbortSignal): void {
  outer.throwIfAborted();
  if (own.aborted && own.reason !== LIMIT_PASSED) throw own.reason;
}

/** Scans slices on this thread. */
export async function scanLanes(
  { plan, ends, strategy, ledger, signal, lent }: Scan,
  lanes: number,
): Promise<void> {
  const stop = new AbortController();
  const stopped = AbortSignal.any([signal, stop.signal]);
  const throttles = bothSides(() =>
    throttleTo(plan.options.maxRowsPerSecond, stopped, () => ledger.workers ?? 1),
  );
  const score = new DigestScore();

  async function scanSlice(lane: Lane, slice: Slice, tally: Tally): Promise<void> {
    let found: Difference[] = [];
    let weight = 0;
    const record = async (): Promise<void> => {
      if (found.length > 0 && !(await ledger.record(slice, found))) stop.abort(LIMIT_PASSED);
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

  const runLane = (given?: Both<Session>): Promise<void> =>
    withDatabases(ends, stopped, async (databases) => {
      let sessions = given;
      for (;;) {
        const tally = emptyTally();
        const slice = await ledger.claim(tally);
        if (!slice) return;
        sessions ??= await databases.readBoth();
        await scanSlice({ plan, sessions, throttles, signal: stopped }, slice, tally);
      }
    }).catch((error: unknown) => stop.abort(error));

  const interrupt = (): void => void (lent && Promise.allSettled(sides.map((side) => lent[side].close())));
  stopped.addEventListener('abort', interrupt);
  await Promise.all(Array.from({ length: lanes }, (_, index) => runLane(index === 0 ? lent : undefined)));
  stopped.removeEventListener('abort', interrupt);
  throwIfFailed(signal, stop.signal);
}
