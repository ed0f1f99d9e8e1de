import { z } from 'zod';
import manifest from '../../../package.json';
import { at } from '../../core/at';
import { RowproofError } from '../../core/errors';
import { NO_WORKER, systemSchema } from '../../core/system';
import { store } from '../../store/client';
import { liveWorkers } from '../../store/workers';
import { defineOperation } from '../operation';
import { requireHealthy } from '../setup/health';
import { viewOf } from '../view';

export async function storeBytes(): Promise<number> {
  const rows = await store().$queryRaw<
    { bytes: number }[]
  >`SELECT pg_database_size(current_database())::float8 AS bytes`;
  return at(rows, 0).bytes;
}

export async function hasWorker(): Promise<boolean> {
  return (await liveWorkers()).length > 0;
}

/** For a probe, which does not sign in. Returns the number of workers. */
export async function requireReady(): Promise<number> {
  await requireHealthy();
  const workers = await liveWorkers();
  if (workers.length === 0) throw new RowproofError('UNAVAILABLE', NO_WORKER);
  return workers.length;
}

export const getSystem = defineOperation({
  name: 'getSystem',
  summary: "Read the version, the store's size and the running workers",
  permission: 'administer',
  input: z.strictObject({}),
  output: systemSchema,
  run: async () => ({
    version: manifest.version,
    storeBytes: await storeBytes(),
    workers: (await liveWorkers()).map((worker) => viewOf(systemSchema.shape.workers.element, worker)),
  }),
});
