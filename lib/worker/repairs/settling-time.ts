import type { Difference } from '../../core/run/difference';
import { type FirstLook, look } from '../../engine/repair/look';
import type { Repair } from '../../engine/repair/prepare-repair';
import type { Prints } from '../../engine/repair/settling';
import { type Reconciliation, store } from '../../store/client';
import { differenceIn } from '../../store/differences/lines';
import { batchesOfDifferences } from '../../store/differences/read';
import type { Later } from '../claim';
import type { StoreJournal } from './store-journal';

/** Looks in between catch a row that changes and changes back, and end the wait once nothing differs. */
const LOOKS = 10;
const SHORTEST_PAUSE_SECONDS = 1;

async function recorded(runId: string, ids: string[]): Promise<Map<string, Difference>> {
  const found = new Map<string, Difference>();
  for await (const rows of batchesOfDifferences({ runId, ids }))
    for (const { id, line } of rows) found.set(id, differenceIn(line));
  return found;
}

async function storedPrints(reconciliationId: string, ids: string[]): Promise<Prints> {
  const rows = await store().$queryRaw<{ id: string; print: string }[]>`
    SELECT "differenceId" AS id, print FROM "ReconciledRow"
    WHERE "reconciliationId" = ${reconciliationId} AND "differenceId" = ANY(${ids}::text[]) AND result IS NULL`;
  return new Map(rows.map(({ id, print }) => [id, print]));
}

/** Null until the settling time has begun. It goes by the store's clock, which all workers share. */
async function secondsLeft(id: string): Promise<number | null> {
  const [job] = await store().$queryRaw<{ seconds: number | null }[]>`
    SELECT extract(epoch FROM "settlesAt" - now())::float8 AS seconds FROM "Reconciliation" WHERE id = ${id}`;
  return job?.seconds ?? null;
}

/** One step of a reconciliation's settling time. When that is over, it returns what is left to repair. */
export async function settled(
  { id, runId }: Reconciliation,
  seconds: number,
  repair: Repair,
  journal: StoreJournal,
  signal: AbortSignal,
): Promise<Repair | Later> {
  const left = await secondsLeft(id);
  const watched = left === null ? repair : { ...repair, prints: (ids: string[]) => storedPrints(id, ids) };
  if (left !== null && left <= 0) return watched;
  const first: FirstLook = {
    recorded: (ids) => recorded(runId ?? '', ids),
    // A first look that was cut short is taken again, and its prints are replaced.
    keep: (prints) =>
      journal.locked(
        (transaction) => transaction.$executeRaw`
          INSERT INTO "ReconciledRow" ("reconciliationId", "differenceId", print)
          SELECT ${id}, * FROM unnest(${[...prints.keys()]}::text[], ${[...prints.values()]}::text[])
          ON CONFLICT ("reconciliationId", "differenceId") DO UPDATE SET print = excluded.print`,
      ),
  };
  if ((await look(watched, left === null ? first : undefined, journal, signal)) === 0)
    return { ...repair, items: { counts: {}, ofType: () => [] } };
  if (left === null) {
    await journal.locked(
      (transaction) => transaction.$executeRaw`
        UPDATE "Reconciliation" SET "settlesAt" = now() + make_interval(secs => ${seconds}) WHERE id = ${id}`,
    );
  }
  return { seconds: Math.min(left ?? seconds, Math.max(seconds / LOOKS, SHORTEST_PAUSE_SECONDS)) };
}
