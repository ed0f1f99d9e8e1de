import { reconcile } from '../../engine/repair/reconcile';
import {
  frozenJobOf,
  itemsOf,
  refuseWider,
  selectedBy,
} from '../../operations/reconciliations/reconciliation';
import { findRun, jobOf } from '../../operations/runs/run';
import { type Reconciliation, storable } from '../../store/client';
import { narrowDifferences, recount, setState } from '../../store/differences/write';
import { outdateRuns } from '../runs/outdate';
import { settled } from './settling-time';
import type { Task } from './store-journal';

const UNKNOWN = 'This run has no such difference. It may have been reconciled already.';

/** A difference is marked as fixed in the transaction that records its fix, and only then. */
export function reconcileTask(reconciliation: Reconciliation): Task {
  const { runId, dryRun } = reconciliation;
  return {
    async perform(journal, signal) {
      const frozen = frozenJobOf(reconciliation);
      const { layout, options, capped, selection, settleSeconds } = frozen;
      const job = await jobOf(frozen);
      const done = await journal.recover(job.ends.target, layout);
      const run = await findRun(runId ?? '');
      const chosen = await itemsOf(await selectedBy(run, frozen));
      refuseWider(selection, new Set([...done, ...chosen.map(({ id }) => id)]).size);
      const sourceOnly = await itemsOf({ runId: run.id, state: 'OPEN', types: ['MISSING_IN_TARGET'] });
      const items = chosen.filter(({ id }) => !done.has(id));
      const asked = { ...job, layout, options, items, sourceOnly, capped };
      const repair = settleSeconds
        ? await settled(reconciliation, settleSeconds, asked, journal, signal)
        : asked;
      if ('seconds' in repair) return repair;
      const result = await reconcile(repair, journal, signal);

      const unknown = new Set(selection.differenceIds?.filter((id) => !done.has(id)));
      for (const { id } of chosen) unknown.delete(id);
      await journal.settle([...unknown].map((id) => ({ id, result: 'skipped', reason: UNKNOWN })));
      return result;
    },

    async landed(transaction, { writes }, batchId) {
      const narrowed = writes.flatMap(({ id, remaining }) =>
        remaining ? [{ id, difference: remaining }] : [],
      );
      await narrowDifferences(transaction, batchId, narrowed);
      await setState(
        transaction,
        writes.flatMap(({ id, remaining }) => (remaining ? [] : [id])),
        'FIXED',
      );
    },

    async settled(transaction, results) {
      if (dryRun) return;
      await setState(
        transaction,
        results.flatMap(({ id, result }) => (result === 'resolved' ? [id] : [])),
        'GONE',
      );
      const skipped = results.flatMap((item) =>
        item.result === 'skipped' ? [{ id: storable(item.id), reason: storable(item.reason) }] : [],
      );
      if (skipped.length === 0) return;
      await transaction.$executeRaw`
        UPDATE "Difference" d SET "skipReason" = r.reason
        FROM jsonb_to_recordset(${JSON.stringify(skipped)}::jsonb) AS r(id text, reason text)
        WHERE d.id = r.id AND d."runId" = ${runId}`;
    },

    async recount(transaction) {
      await outdateRuns(transaction, reconciliation);
      if (runId !== null && !dryRun) await recount(transaction, runId);
    },
  };
}
