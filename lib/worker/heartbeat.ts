import { setTimeout } from 'node:timers/promises';
import { type Failure, isRowproofError, toFailure } from '../core/errors';
import { log } from '../store/log';
import { isStoreOutage, storeFailure, StoreSilent } from '../store/outage';

/** How long a claim lasts without a heartbeat. */
export const LEASE_SECONDS = 10;
const HEARTBEAT_MS = 400;

/** The job is no longer this worker's: it was cancelled, or taken over. Nothing more may be written for it. */
export class Superseded extends Error {}

/** The worker is stopping. The job goes back to the queue. */
export class ShuttingDown extends Error {}

/** An outage of the store is no failure of the job. It is thrown on, which sends the job back to the queue. */
export function failureOf(error: unknown, id: string): Failure {
  if (isStoreOutage(error)) throw error;
  if (!isRowproofError(error)) log.error({ err: error, id }, 'A job met an unexpected error');
  return storeFailure(error) ?? toFailure(error);
}

/** Runs `work` while calling `beat` regularly. When a beat fails, or outlasts the claim that it renews, the work is aborted. */
export async function withHeartbeat<T>(
  signal: AbortSignal,
  beat: () => Promise<void>,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const [failed, finished] = [new AbortController(), new AbortController()];
  const beating = (async () => {
    for (;;) {
      await setTimeout(HEARTBEAT_MS, undefined, { signal: finished.signal });
      const overdue = globalThis.setTimeout(() => failed.abort(new StoreSilent()), LEASE_SECONDS * 1000);
      await beat().finally(() => clearTimeout(overdue));
    }
  })().catch((error: unknown) => failed.abort(error));
  try {
    return await work(AbortSignal.any([signal, failed.signal]));
  } finally {
    finished.abort();
    await beating;
  }
}
