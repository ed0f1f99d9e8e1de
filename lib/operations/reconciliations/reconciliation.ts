import { RowproofError } from '../../core/errors';
import type { DifferenceSelection, RepairOptions } from '../../core/reconcile/request';
import type { Notice } from '../../core/run/notice';
import type { Layout } from '../../core/run/summary';
import { countOf, formatCount } from '../../core/wording';
import type { Item } from '../../engine/repair/journal';
import { type Reconciliation, store } from '../../store/client';
import { locatorIn } from '../../store/differences/lines';
import { batchesOfDifferences, countDifferences, type DifferenceFilter } from '../../store/differences/read';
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

function selected(runId: string, selection: DifferenceSelection): DifferenceFilter {
  const { reconcileAll, differenceIds, differenceTypes: types, exceptIds } = selection;
  return { runId, state: 'OPEN', types, ...(reconcileAll ? { exceptIds } : { ids: differenceIds ?? [] }) };
}

/** An id that the run lacks counts too, since it is reported as skipped. */
export async function countSelected(runId: string, selection: DifferenceSelection): Promise<number> {
  return selection.reconcileAll
    ? countDifferences(selected(runId, selection))
    : new Set(selection.differenceIds).size;
}

/** An undo brings differences back into a run, where "all" would take them in unseen. */
export function refuseWider({ atMost }: DifferenceSelection, count: number): void {
  if (count <= (atMost ?? Infinity)) return;
  throw new RowproofError(
    'CONFLICT',
    `The selection now holds ${countOf(count, 'difference')}, and ${formatCount(atMost ?? 0)} were chosen. Look at the run again, and choose afresh.`,
  );
}

export async function itemsOf(runId: string, selection: DifferenceSelection): Promise<Item[]> {
  const items: Item[] = [];
  for await (const rows of batchesOfDifferences(selected(runId, selection)))
    for (const { id, type, line } of rows) items.push({ id, type, locator: locatorIn(line) });
  return items;
}

export async function findReconciliation(id: string): Promise<Reconciliation> {
  return found(
    await store().reconciliation.findUnique({ where: { id, undoesId: null } }),
    'reconciliation',
    id,
  );
}
