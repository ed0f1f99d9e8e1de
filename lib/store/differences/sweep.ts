/** A run loses its differences at once, by a mark. Their rows then go a few at a time, since the embedded store does one thing at a time. */
import { store, type Transaction } from '../client';
import { enqueue } from '../jobs';

const AT_ONCE = { rows: 20_000, pages: 1000 };

export async function emptyRuns(transaction: Transaction, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  await transaction.run.updateMany({ where: { id: { in: ids } }, data: { emptied: true } });
  await enqueue(
    transaction,
    ids.map((subjectId) => ({ kind: 'sweep', subjectId })),
  );
}

/** Applies the retention of differences, to one entity or to all. Only runs that compared rows push older ones out. */
export async function emptyOldRuns(transaction: Transaction, entityId: string | null): Promise<void> {
  const old = await transaction.$queryRaw<{ id: string }[]>`
    SELECT r.id FROM "Retention" setting, "Entity" e, LATERAL (
      SELECT "startedAt" FROM "Run" WHERE "entityId" = e.id AND found IS NOT NULL
      ORDER BY "startedAt" DESC OFFSET setting."differenceRuns" - 1 LIMIT 1
    ) oldest, "Run" r
    WHERE setting."differenceRuns" IS NOT NULL AND e.id = COALESCE(${entityId}, e.id)
      AND r."entityId" = e.id AND r."startedAt" < oldest."startedAt" AND r.recorded > 0 AND NOT r.emptied AND r."endedAt" IS NOT NULL
      AND NOT EXISTS (SELECT FROM "Reconciliation" WHERE "runId" = r.id AND (NOT "dryRun" OR "endedAt" IS NULL))
    FOR NO KEY UPDATE OF r SKIP LOCKED`;
  await emptyRuns(
    transaction,
    old.map(({ id }) => id),
  );
}

export async function sweepRun(runId: string, signal?: AbortSignal): Promise<void> {
  for (let count = 1; count > 0; signal?.throwIfAborted()) {
    count = await store().$executeRaw`
      DELETE FROM "Difference" WHERE ctid = ANY(ARRAY(SELECT ctid FROM "Difference" WHERE "runId" = ${runId} LIMIT ${AT_ONCE.rows}))`;
    count += await store().$executeRaw`
      DELETE FROM "DifferencePage" WHERE ctid = ANY(ARRAY(SELECT ctid FROM "DifferencePage" WHERE "runId" = ${runId} LIMIT ${AT_ONCE.pages}))`;
  }
  await store().differenceGroup.updateMany({ where: { runId }, data: { members: new Uint8Array() } });
  await store().slice.deleteMany({ where: { runId } });
}
