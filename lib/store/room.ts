import { setTimeout } from 'node:timers/promises';
import { store, type Transaction } from './client';
import { isStoreFull } from './outage';

const PAUSE_MS = 1000;

/**
 * Fails if the store is out of reach or its disk is full. SQL cannot ask for the free space, so this has
 * the server write a temporary file of 256 kB, which takes no privilege and leaves nothing behind.
 */
export async function probeStore(): Promise<void> {
  await store().$transaction(async (transaction) => {
    await transaction.$executeRaw`SET LOCAL work_mem = '64kB'`;
    await transaction.$executeRaw`SELECT count(*) FROM unnest(array_fill(repeat('x', 65536), ARRAY[4]))`;
  });
}

/**
 * Ends a job with its event. On a full disk the job's own row, which as a rule needs no new room, is written
 * alone, so that it says why at once. The event follows when there is room for it.
 */
export async function endDespiteFullDisk(
  end: (withEvent: boolean) => Promise<unknown>,
  raise: (transaction: Transaction) => Promise<unknown>,
  signal: AbortSignal,
): Promise<void> {
  if (await fits(end(true))) return;
  await end(false);
  while (!(await fits(store().$transaction(raise)))) await setTimeout(PAUSE_MS, undefined, { signal });
}

function fits(write: Promise<unknown>): Promise<boolean> {
  return write.then(
    () => true,
    (error: Error) => (isStoreFull(error) ? false : Promise.reject(error)),
  );
}
