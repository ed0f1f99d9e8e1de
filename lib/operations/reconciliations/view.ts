import { z } from 'zod';
import { describeLocation } from '../../connectors/url';
import type { Role } from '../../core/access/roles';
import {
  MOST_SKIPPED,
  reconciliationSchema,
  type ReconciliationView,
  undoSchema,
  type UndoView,
} from '../../core/reconcile/request';
import { valueSchema } from '../../core/values/value';
import { type ReconciledRow, type Reconciliation, store } from '../../store/client';
import { documentIn } from '../../store/documents';
import { type Masking, maskingFor } from '../runs/masking';
import { viewOf } from '../view';
import { countsOf } from './progress';
import { frozenJobOf, resultOf } from './reconciliation';

type Shared = Reconciliation & Pick<UndoView, 'reconciliationId' | 'selectedCount' | 'notices'>;

export function maskingOf(job: Reconciliation, role: Role): Promise<Masking> {
  const frozen = frozenJobOf(job);
  return maskingFor(frozen, frozen.layout, role);
}

const keyOf = documentIn('ReconciledRow', 'key', z.array(z.tuple([z.string(), valueSchema])).nullable());

function sharedOf(job: Reconciliation, masking: Masking): Shared {
  return {
    ...job,
    reconciliationId: job.undoesId ?? job.id,
    selectedCount: job.selected,
    notices: (resultOf(job)?.notices ?? []).map((notice) =>
      masking.active && notice.code === 'SEQUENCE_BEHIND'
        ? { ...notice, detail: notice.detail.replace(/\b\d+\b/g, '…') }
        : { ...notice, detail: masking.message(notice.detail) },
    ),
    errorMessage: job.errorMessage && masking.message(job.errorMessage),
  };
}

async function skippedOf(
  job: Reconciliation,
): Promise<Pick<ReconciledRow, 'differenceId' | 'reason' | 'key'>[]> {
  if (!job.endedAt) return [];
  return store().reconciledRow.findMany({
    where: { reconciliationId: job.id, result: 'skipped' },
    select: { differenceId: true, reason: true, key: true },
    orderBy: { differenceId: 'asc' },
    take: MOST_SKIPPED,
  });
}

export async function toUndoView(job: Reconciliation, masking: Masking, listed = true): Promise<UndoView> {
  const { inserted, updated, deleted, skipped, resolved } = await countsOf(store(), job.id);
  return viewOf(undoSchema, {
    ...sharedOf(job, masking),
    restoredCount: inserted + updated + deleted,
    skippedCount: skipped,
    unchangedCount: resolved,
    skipped: (listed ? await skippedOf(job) : []).map(({ differenceId, reason, key }) => ({
      differenceId,
      keyJson: JSON.stringify(Object.fromEntries(masking.key(keyOf({ key }) ?? []))),
      reason: masking.message(reason ?? ''),
    })),
  });
}

export async function toReconciliationView(job: Reconciliation, role: Role): Promise<ReconciliationView> {
  const masking = await maskingOf(job, role);
  const { inserted, updated, deleted, skipped, resolved } = await countsOf(store(), job.id);
  const undoJobs = await store().reconciliation.findMany({
    where: { undoesId: job.id },
    orderBy: { startedAt: 'desc' },
  });
  const undos = await Promise.all(undoJobs.map((undo, index) => toUndoView(undo, masking, index === 0)));
  // A batch that is in doubt is in no count, but may have landed.
  const wrote =
    inserted + updated + deleted > 0 ||
    (await store().writeBatch.count({ where: { reconciliationId: job.id } })) > 0;
  const [latest] = undos;
  const unfinished =
    !latest || (latest.endedAt !== null && (latest.status !== 'COMPLETED' || latest.skippedCount > 0));
  const sql = resultOf(job)?.sql ?? [];
  const { layout, ends } = frozenJobOf(job);
  return viewOf(reconciliationSchema, {
    ...sharedOf(job, masking),
    jobId: job.runId,
    targetTable: layout.tables.target.name,
    targetName: ends.target.name,
    targetAddress: describeLocation(ends.target.location),
    insertedCount: inserted,
    updatedCount: updated,
    deletedCount: deleted,
    skippedCount: skipped,
    resolvedCount: resolved,
    skipped: (await skippedOf(job)).map(({ differenceId, reason }) => ({
      differenceId,
      reason: masking.message(reason ?? ''),
    })),
    sql:
      masking.active && sql.length > 0
        ? ['-- The statements are withheld, because they may hold masked values.']
        : sql,
    undoable: !job.dryRun && job.endedAt !== null && wrote && unfinished && !job.imagesExpired,
    beforeImagesExpired: wrote && job.imagesExpired,
    undos,
  });
}
