/** A fixed difference keeps its row, for undo to bring back, and is hidden by a list of ids. That costs far less than moving it. */
import type { Transaction } from './client';
import { Prisma } from './generated/client';

/** The condition on "Difference" for those that a run still holds. Every reader of an ended run needs it. */
export function openIn(runId: string): Prisma.Sql {
  return Prisma.sql`"runId" = ${runId} AND id NOT IN (SELECT unnest(f.ids) FROM "FixedSet" f WHERE f."runId" = ${runId})`;
}

/** Hides what a batch wrote, but for `narrowed`. Those are about to change, so the batch takes a copy of them. */
export async function hideFixed(
  transaction: Transaction,
  runId: string,
  batchId: number,
  narrowed: string[],
): Promise<void> {
  const fixed =
    narrowed.length === 0
      ? Prisma.sql`b.ids`
      : Prisma.sql`ARRAY(SELECT unnest(b.ids) EXCEPT SELECT unnest(${narrowed}::text[]))`;
  await transaction.$executeRaw`
    INSERT INTO "FixedSet" ("batchId", "runId", ids)
    SELECT b.id, r.id, ${fixed} FROM "WriteBatch" b, "Run" r WHERE b.id = ${batchId} AND r.id = ${runId} FOR KEY SHARE OF r`;
  if (narrowed.length === 0) return;
  await transaction.$executeRaw`
    UPDATE "WriteBatch" SET differences = (SELECT json_agg(d)::text FROM "Difference" d WHERE id = ANY(${narrowed}::text[]))
    WHERE id = ${batchId}`;
}

/** Puts differences back as they were before these batches wrote. */
export async function unhideFixed(
  transaction: Transaction,
  runId: string,
  batchIds: number[],
  ids: string[],
): Promise<void> {
  const wanted = Prisma.sql`SELECT string_to_table(${ids.join(' ')}, ' ')`;
  const copied = await transaction.$executeRaw`
    INSERT INTO "Difference"
    SELECT d.* FROM "WriteBatch" b, json_populate_recordset(NULL::"Difference", b.differences::json) d
    WHERE b.id = ANY(${batchIds}::int[]) AND b.differences IS NOT NULL AND (d.id IN (${wanted})) IS TRUE
    ON CONFLICT (id) DO UPDATE SET type = excluded.type, columns = excluded.columns, body = excluded.body,
      locator = excluded.locator, "skipReason" = excluded."skipReason"`;
  // What one batch narrowed, a later one may have fixed.
  await transaction.$executeRaw`
    UPDATE "FixedSet" SET ids = ARRAY(SELECT unnest(ids) EXCEPT ${wanted})
    WHERE "runId" = ${runId} AND (${copied > 0}::boolean OR "batchId" = ANY(${batchIds}::int[]))`;
}
