import { hostname } from 'node:os';
import { setTimeout } from 'node:timers/promises';
import manifest from '../../package.json';
import { log } from '../store/log';
import { prune, takeDueRetention } from '../store/prune';
import { announceWorker, withdrawWorker, WORKER_BEAT_SECONDS } from '../store/workers';

/** Tells the sites that this worker is running, and applies the retention settings. */
export async function startUpkeep(
  own: { id: string; affinity: string | null },
  stopping: AbortSignal,
): Promise<{ stopped: Promise<unknown> }> {
  const worker = { ...own, host: hostname(), version: manifest.version };

  async function repeat(work: () => Promise<void>, failure: string): Promise<void> {
    for (;;) {
      await setTimeout(WORKER_BEAT_SECONDS * 1000, undefined, { signal: stopping }).catch(() => undefined);
      if (stopping.aborted) return;
      await work().catch((error: unknown) => log.error({ err: error }, failure));
    }
  }

  async function applyRetention(): Promise<void> {
    const due = await takeDueRetention();
    const pruned = due && (await prune(due, stopping));
    if (pruned && Object.values(pruned).some((count) => count > 0))
      log.info(pruned, 'Deleted what is past its retention');
  }

  await announceWorker(worker);
  const beating = repeat(() => announceWorker(worker), 'The worker could not reach the store');
  const pruning = repeat(applyRetention, 'The retention settings could not be applied');
  return { stopped: Promise.all([beating.then(() => withdrawWorker(worker.id)), pruning]) };
}
