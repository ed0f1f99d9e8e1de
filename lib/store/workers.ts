/** Which workers are running. The store's clock decides, so that the machines' clocks need not agree. */
import { store, type Worker } from './client';

export const WORKER_BEAT_SECONDS = 5;
const MISSING_AFTER_SECONDS = 15;

export async function announceWorker(worker: Omit<Worker, 'startedAt' | 'seenAt'>): Promise<void> {
  const { id, host, version, affinity } = worker;
  await store().$executeRaw`
    WITH gone AS (DELETE FROM "Worker" WHERE id <> ${id} AND "seenAt" < now() - INTERVAL '1 hour')
    INSERT INTO "Worker" (id, host, version, affinity, "seenAt") VALUES (${id}, ${host}, ${version}, ${affinity}, now())
    ON CONFLICT (id) DO UPDATE SET "seenAt" = now()`;
}

export async function withdrawWorker(id: string): Promise<void> {
  await store().$executeRaw`DELETE FROM "Worker" WHERE id = ${id}`;
}

export function liveWorkers(): Promise<Omit<Worker, 'seenAt'>[]> {
  return store().$queryRaw`
    SELECT id, host, version, affinity, "startedAt" FROM "Worker"
    WHERE "seenAt" > now() - make_interval(secs => ${MISSING_AFTER_SECONDS}) ORDER BY "startedAt", id`;
}
