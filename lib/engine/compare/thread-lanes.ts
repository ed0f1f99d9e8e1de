/**
 * Lanes on another thread. One thread compares rows about as fast as two pairs of connections deliver
 * them, so further lanes need a core of their own. The ledger stays on the main thread, and is called by message.
 */
import { type MessagePort, Worker } from 'node:worker_threads';
import { emptyTally, type Tally } from '../../core/compare/tally';
import { type Failure, isRowproofError, RowproofError, toFailure } from '../../core/errors';
import type { PlanSide } from '../../core/plan/plan';
import type { Difference } from '../../core/run/difference';
import type { RunSpec } from '../../core/run/spec';
import { type Both, bothSides } from '../../core/side';
import type { Database } from '../databases';
import type { Ledger, Slice, Work } from './ledger';

export type SliceLedger = Pick<Ledger, 'claim' | 'record' | 'finish' | 'workers'>;

/** A plan holds functions, so a thread gets what the plan was made from. */
export interface ThreadOrder {
  sides: Both<PlanSide>;
  spec: RunSpec;
  ends: Both<Database>;
  strategy: Work['strategy'];
  lanes: number;
}

type Call =
  | { name: 'claim' }
  | { name: 'record'; slice: Slice; differences: Difference[] }
  | { name: 'finish'; slice: Slice };
type FromThread = { tallies: [index: number, Tally][] } & (
  { id: number; call: Call } | { failure: Failure } | { id?: undefined }
);
type ToThread = 'stop' | { id: number; answer: unknown };

const PROGRESS_MS = 200;

/** A function cannot be sent. This thread has signed in already, and kept what there was to learn. */
function forThread({ endpoint, ...rest }: Database): Database {
  const tlsPin = endpoint.tlsPin && { ...endpoint.tlsPin, learn: undefined };
  return { ...rest, endpoint: { ...endpoint, tlsPin } };
}

/** `entry` is a module that calls `serveThread`. Resolves once the thread has closed its connections. */
export function runInThread(
  entry: string,
  order: ThreadOrder,
  ledger: SliceLedger,
  signal: AbortSignal,
): Promise<void> {
  const thread = new Worker(entry, {
    workerData: { ...order, ends: bothSides((side) => forThread(order.ends[side])) },
  });
  const tallies = new Map<number, Tally>();
  const send = (message: ToThread): void => thread.postMessage(message);
  const stop = (): void => send('stop');
  let failure: Error | undefined;

  async function answer(call: Call): Promise<unknown> {
    if (call.name === 'record') return ledger.record(call.slice, call.differences);
    if (call.name === 'finish') return ledger.finish(call.slice, tallies.get(call.slice.index) as Tally);
    const tally = emptyTally();
    const slice = await ledger.claim(tally);
    if (slice) tallies.set(slice.index, tally);
    return slice;
  }

  signal.addEventListener('abort', stop);
  thread.on('error', (error) => (failure ??= error));
  thread.on('message', (message: FromThread) => {
    for (const [index, tally] of message.tallies) Object.assign(tallies.get(index) ?? {}, tally);
    if ('failure' in message) failure ??= new RowproofError(message.failure.code, message.failure.message);
    if (!('call' in message)) return;
    answer(message.call).then(
      (result) => send({ id: message.id, answer: result }),
      (error: Error) => {
        failure ??= error;
        stop();
      },
    );
  });
  return new Promise((resolve, reject) => {
    thread.once('exit', () => {
      signal.removeEventListener('abort', stop);
      if (failure) reject(failure);
      else resolve();
    });
  });
}

export async function serveThread(
  port: MessagePort,
  scan: (ledger: SliceLedger, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const stopped = new AbortController();
  const tallies = new Map<number, Tally>();
  const waiting = new Map<number, { resolve(answer: never): void; reject(reason: unknown): void }>();
  const send = (message: object): void => port.postMessage({ ...message, tallies: [...tallies] });
  let lastId = 0;

  const ask = <T>(call: Call): Promise<T> =>
    new Promise((resolve, reject) => {
      stopped.signal.throwIfAborted();
      waiting.set(++lastId, { resolve, reject });
      send({ id: lastId, call });
    });
  port.on('message', (message: ToThread) => {
    if (message !== 'stop') {
      waiting.get(message.id)?.resolve(message.answer as never);
      return void waiting.delete(message.id);
    }
    stopped.abort();
    for (const { reject } of waiting.values()) reject(stopped.signal.reason);
  });

  const ledger: SliceLedger = {
    async claim(tally) {
      const slice = await ask<Slice | undefined>({ name: 'claim' });
      if (slice) tallies.set(slice.index, tally);
      return slice;
    },
    record: (slice, differences) => ask({ name: 'record', slice, differences }),
    finish: (slice) => ask({ name: 'finish', slice }).then(() => void tallies.delete(slice.index)),
  };
  const progress = setInterval(() => send({}), PROGRESS_MS);
  try {
    await scan(ledger, stopped.signal);
  } catch (error) {
    if (isRowproofError(error)) send({ failure: toFailure(error) });
    else if (!stopped.signal.aborted) throw error;
  } finally {
    clearInterval(progress);
    send({});
    port.close();
  }
}
