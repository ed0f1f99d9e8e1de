import { setTimeout } from 'node:timers/promises';
import { RowproofError } from '../../core/errors';
import { reconciliationSchema } from '../../core/reconcile/request';
import { store } from '../../store/client';
import { byId, found } from '../inputs';
import { defineOperation } from '../operation';
import { findReconciliation, frozenJobOf } from './reconciliation';
import { maskingOf, toReconciliationView } from './view';

/** A live worker stops well within this. A dead one's job is ended by the worker that takes it over. */
const LONGEST_WAIT_MS = 10_000;
const PAUSE_MS = 50;

export function cancellation(by: string): RowproofError {
  return new RowproofError('CANCELLED', `Cancelled by ${by}.`);
}

export const cancelReconciliation = defineOperation({
  name: 'cancelReconciliation',
  summary: 'Stop a reconciliation, or its undo, after the present batch. One that has ended is left as it is',
  permission: 'reconcile',
  input: byId,
  output: reconciliationSchema,
  async run({ id }, { caller, write }) {
    const job = found(await store().reconciliation.findUnique({ where: { id } }), 'reconciliation', id);
    await maskingOf(job, caller.role);
    const originalId = job.undoesId ?? id;
    const active = { OR: [{ id }, { undoesId: id }], endedAt: null };
    const first = await store().reconciliation.findFirst({ where: active, select: { undoesId: true } });
    if (first) {
      const { layout, ends } = frozenJobOf(job);
      const what = first.undoesId ? 'an undo' : job.dryRun ? 'a preview' : 'a reconciliation';
      const summary = `Cancelled ${what} of "${layout.tables.target.name}" on "${ends.target.name}"`;
      await write(originalId, summary, async (transaction) => {
        await transaction.reconciliation.updateMany({ where: active, data: { cancelledBy: caller.email } });
        const { code, message } = cancellation(caller.email);
        await transaction.reconciliation.updateMany({
          where: { ...active, status: 'PENDING' },
          data: { status: 'CANCELLED', errorCode: code, errorMessage: message, endedAt: new Date() },
        });
      });
    }
    const where = { ...active, cancelledBy: { not: null } };
    const deadline = Date.now() + LONGEST_WAIT_MS;
    while (Date.now() < deadline && (await store().reconciliation.count({ where })) > 0)
      await setTimeout(PAUSE_MS);
    return toReconciliationView(await findReconciliation(originalId), caller.role);
  },
});
