import { setTimeout } from 'node:timers/promises';
import { RowproofError } from '../../core/errors';
import { reconciliationSchema } from '../../core/reconcile/request';
import { store } from '../../store/client';
import { byId } from '../inputs';
import { defineOperation } from '../operation';
import { findGroup, findReconciliation, originalOf, targetInWords } from './group';
import { maskingsOf, toReconciliationView } from './view';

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
    const named = await findGroup(id);
    const original = await originalOf(named);
    await maskingsOf(original, caller.role);
    const ids = named.parts.map((part) => part.id);
    const running = await store().reconciliation.findMany({
      where: { OR: [{ id: { in: ids } }, { undoesId: { in: ids } }], endedAt: null },
      select: { groupId: true, undoesId: true, dryRun: true },
    });
    // A job stops for all of its tables.
    const active = { groupId: { in: [...new Set(running.map(({ groupId }) => groupId))] }, endedAt: null };
    const [first] = running;
    if (first) {
      const what = first.undoesId ? 'an undo' : first.dryRun ? 'a preview' : 'a reconciliation';
      await write(original.id, `Cancelled ${what} of ${targetInWords(named.parts)}`, async (transaction) => {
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
    return toReconciliationView(await findReconciliation(original.id), caller.role);
  },
});
