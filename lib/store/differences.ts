/** How differences are kept. Rows go in as one JSON parameter, which is several times quicker than `createMany`. */
import type { Recurrence } from '../core/history/recurrence';
import { type Counters, countersFrom, type Difference, type DifferenceType } from '../core/run/difference';
import type { Outcome } from '../core/run/summary';
import { type Difference as DifferenceRow, fromJson, storable, type Transaction } from './client';
import { openIn } from './fixed-sets';

export interface PlacedDifference {
  id: string;
  difference: Difference;
  section: number;
  position: number;
  identity?: string;
  recurrence?: Recurrence;
}

function toColumns({ locator, ...difference }: Difference): object {
  return {
    type: difference.type,
    columns: difference.columnDiffs.map(({ column }) => storable(column)),
    body: JSON.stringify(difference),
    locator: locator && JSON.stringify(locator),
  };
}

export function readDifference({ body, locator }: Pick<DifferenceRow, 'body' | 'locator'>): Difference {
  const difference = fromJson<Difference>(body);
  return locator === null ? difference : { ...difference, locator: fromJson(locator) };
}

export async function insertDifferences(
  transaction: Transaction,
  runId: string,
  slice: number | null,
  placed: PlacedDifference[],
): Promise<void> {
  if (placed.length === 0) return;
  const rows = JSON.stringify(
    placed.map(({ difference, ...place }) => ({ ...place, ...toColumns(difference) })),
  );
  await transaction.$executeRaw`
    INSERT INTO "Difference" (id, "runId", slice, section, position, type, columns, body, locator, identity, recurrence)
    SELECT id, ${runId}, ${slice}::int, section, position, type, columns, body, locator, identity, recurrence
    FROM jsonb_to_recordset(${rows}::jsonb)
      AS r(id text, section int, position int, type text, columns text[], body text, locator text, identity text, recurrence text)`;
}

export async function replaceDifferences(
  transaction: Transaction,
  replaced: { id: string; difference: Difference }[],
): Promise<void> {
  if (replaced.length === 0) return;
  const rows = JSON.stringify(replaced.map(({ id, difference }) => ({ id, ...toColumns(difference) })));
  await transaction.$executeRaw`
    UPDATE "Difference" d SET type = r.type, columns = r.columns, body = r.body, locator = r.locator, "skipReason" = NULL
    FROM jsonb_to_recordset(${rows}::jsonb) AS r(id text, type text, columns text[], body text, locator text) WHERE d.id = r.id`;
}

export async function deleteDifferences(transaction: Transaction, ids: string[]): Promise<void> {
  if (ids.length > 0) await transaction.$executeRaw`DELETE FROM "Difference" WHERE id = ANY(${ids}::text[])`;
}

export async function countDifferences(transaction: Transaction, runId: string): Promise<Counters> {
  const groups = await transaction.$queryRaw<{ type: DifferenceType; count: number }[]>`
    SELECT type, count(*)::int AS count FROM "Difference" WHERE ${openIn(runId)} GROUP BY type`;
  return countersFrom(groups.map(({ type, count }) => [type, count]));
}

export function countByColumn(
  transaction: Transaction,
  runId: string,
): Promise<{ column: string; count: number }[]> {
  return transaction.$queryRaw`
    SELECT name AS column, count(*)::int AS count FROM "Difference", unnest(columns) name
    WHERE ${openIn(runId)} AND type = 'ROW_MISMATCH' GROUP BY name ORDER BY 2 DESC, 1`;
}

export function countByRecurrence(
  transaction: Transaction,
  runId: string,
): Promise<{ recurrence: Recurrence | null; count: number }[]> {
  return transaction.$queryRaw`
    SELECT recurrence, count(*)::int AS count FROM "Difference" WHERE ${openIn(runId)} GROUP BY recurrence`;
}

export async function findDifference(
  transaction: Transaction,
  runId: string,
  id: string,
): Promise<Difference | null> {
  const [row] = await transaction.$queryRaw<Pick<DifferenceRow, 'body' | 'locator'>[]>`
    SELECT body, locator FROM "Difference" WHERE id = ${storable(id)} AND ${openIn(runId)}`;
  return row ? readDifference(row) : null;
}

/** After a reconcile or an undo, sets a run's counters to the differences that it still holds. */
export async function recount(transaction: Transaction, runId: string): Promise<void> {
  const [run] = await transaction.$queryRaw<
    { outcome: string }[]
  >`SELECT outcome FROM "Run" WHERE id = ${runId} FOR UPDATE`;
  if (!run) return;
  const counters = await countDifferences(transaction, runId);
  const byColumn = counters.rowMismatchesCount === 0 ? [] : await countByColumn(transaction, runId);
  const outcome: Outcome = { ...fromJson<Outcome>(run.outcome), ...counters };
  await transaction.run.update({
    where: { id: runId },
    data: { outcome: JSON.stringify(outcome), byColumn: JSON.stringify(byColumn), changedAt: new Date() },
  });
}
