import { IdMap } from '../../core/reconcile/id-map';
import { skipItem } from '../../engine/repair/journal';
import type { Repair } from '../../engine/repair/prepare-repair';
import {
  frozenJobOf,
  itemsOf,
  refuseWider,
  selectedBy,
} from '../../operations/reconciliations/reconciliation';
import { refuseRedefined } from '../../operations/runs/outdated';
import { findRun, jobOf } from '../../operations/runs/run';
import { type Reconciliation, storable } from '../../store/client';
import { idsOfDifferences } from '../../store/differences/read';
import { narrowDifferences, setState } from '../../store/differences/write';
import { settled } from './settling-time';
import { resolvedIn, type Task } from './store-journal';

const UNKNOWN = 'This run has no such difference. It may have been reconciled or accepted already.';

/** A difference is marked as fixed in the transaction that records its fix, and only then. */
export function reconcileTask(reconciliation: Reconciliation): Task<Repair> {
  const { runId, dryRun } = reconciliation;
  let done = new IdMap<true>();
  let unknown = new Set<string>();
  return {
    async prepare(journal, signal) {
      const frozen = frozenJobOf(reconciliation);
      const { layout, options, capped, selection, settleSeconds, advancesSequences } = frozen;
      const job = await jobOf(frozen);
      done = await journal.recover(job.ends.target, layout);
      const run = await findRun(runId ?? '');
      await refuseRedefined(run);
      const filter = await selectedBy(run, frozen);
      unknown = new Set(selection.differenceIds?.filter((id) => !done.get(id)));
      if (unknown.size > 0 || typeof selection.atMost === 'number') {
        let count = done.size;
        for await (const id of idsOfDifferences(filter)) {
          unknown.delete(id);
          if (!done.get(id)) count++;
        }
        refuseWider(selection, count);
      }
      const asked = { ...job, layout, options, capped, advancesSequences, ...(await itemsOf(filter, done)) };
      return settleSeconds ? settled(reconciliation, settleSeconds, asked, journal, signal) : asked;
    },

    async finish(result, journal) {
      await journal.settle([...unknown].map((id) => skipItem({ id }, UNKNOWN)));
      return result;
    },

    async landed(transaction, { writes }, batchId) {
      const narrowed = writes.flatMap(({ id, remaining }) =>
        remaining ? [{ id, difference: remaining }] : [],
      );
      // These stay open, perhaps as a type that is yet to be read.
      for (const { id } of narrowed) done.set(id, true);
      await narrowDifferences(transaction, batchId, narrowed);
      const fixed = writes.flatMap(({ id, remaining }) => (remaining ? [] : [id]));
      await setState(transaction, fixed, 'FIXED');
    },

    async settled(transaction, results) {
      if (dryRun) return;
      await setState(transaction, resolvedIn(results), 'GONE');
      const skipped = results.flatMap((item) =>
        item.result === 'skipped' ? [{ id: storable(item.id), reason: storable(item.reason) }] : [],
      );
      if (skipped.length === 0) return;
      await transaction.$executeRaw`
        UPDATE "Difference" d SET "skipReason" = r.reason
        FROM jsonb_to_recordset(${JSON.stringify(skipped)}::jsonb) AS r(id text, reason text)
        WHERE d.id = r.id AND d."runId" = ${runId}`;
    },
  };
}
