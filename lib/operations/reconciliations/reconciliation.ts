import { at } from '../../core/at';
import { RowproofError } from '../../core/errors';
import type { DifferenceSelection, RepairOptions } from '../../core/reconcile/request';
import { differenceTypes as allTypes } from '../../core/run/difference';
import type { Notice } from '../../core/run/notice';
import type { Layout } from '../../core/run/summary';
import { countOf, formatCount } from '../../core/wording';
import type { Item } from '../../engine/repair/journal';
import { fromJson, type Reconciliation, storable, store } from '../../store/client';
import { openIn } from '../../store/fixed-sets';
import { Prisma } from '../../store/generated/client';
import { found } from '../inputs';
import type { FrozenRun } from '../runs/run';

/** It copies its run's table pair, because it outlives the run. `role` is that of whoever reconciles. */
export interface FrozenReconciliation extends FrozenRun {
  layout: Layout;
  capped: boolean;
  options: RepairOptions;
  selection: DifferenceSelection;
  settleSeconds?: number;
}

export interface ReconciliationResult {
  notices: Notice[];
  sql: string[];
}

function selected(runId: string, selection: DifferenceSelection): Prisma.Sql {
  const { reconcileAll, differenceIds, differenceTypes, exceptIds } = selection;
  const named = ((reconcileAll ? exceptIds : differenceIds) ?? []).map(storable);
  const types = differenceTypes ?? allTypes;
  const isNamed = Prisma.sql`id IN (SELECT unnest(${named}::text[]))`;
  return Prisma.sql`FROM "Difference" WHERE ${openIn(runId)} AND type = ANY(${types}::text[]) AND ${reconcileAll ? Prisma.sql`NOT ${isNamed}` : isNamed}`;
}

/** An id that the run lacks counts too, since it is reported as skipped. */
export async function countSelected(runId: string, selection: DifferenceSelection): Promise<number> {
  if (!selection.reconcileAll) return new Set(selection.differenceIds).size;
  const rows = await store().$queryRaw<
    { count: number }[]
  >`SELECT count(*)::int AS count ${selected(runId, selection)}`;
  return at(rows, 0).count;
}

/** An undo brings differences back into a run, where "all" would take them in unseen. */
export function refuseWider({ atMost }: DifferenceSelection, count: number): void {
  if (count <= (atMost ?? Infinity)) return;
  throw new RowproofError(
    'CONFLICT',
    `The selection now holds ${countOf(count, 'difference')}, and ${formatCount(atMost ?? 0)} were chosen. Look at the run again, and choose afresh.`,
  );
}

/** They arrive as a few JSON documents, which is several times quicker than as rows. Sorting them here spares the store a spill to disk. */
export async function itemsOf(runId: string, selection: DifferenceSelection): Promise<Item[]> {
  const parts = await store().$queryRaw<{ items: string }[]>`
    SELECT items FROM (
      SELECT section, position / 5000 AS part,
        string_agg('{"position":' || position::text || ',"id":"' || id || '","type":"' || type || coalesce('","locator":' || locator, '"') || '}', ',') AS items
      ${selected(runId, selection)} GROUP BY 1, 2
    ) parts ORDER BY section, part`;
  return parts.flatMap(({ items }) =>
    fromJson<(Item & { position: number })[]>(`[${items}]`).sort((a, b) => a.position - b.position),
  );
}

export async function findReconciliation(id: string): Promise<Reconciliation> {
  return found(
    await store().reconciliation.findUnique({ where: { id, undoesId: null } }),
    'reconciliation',
    id,
  );
}
