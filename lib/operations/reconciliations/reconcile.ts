import { setTimeout } from 'node:timers/promises';
import { isErrorCode, RowproofError } from '../../core/errors';
import { reconciliationSchema } from '../../core/reconcile/request';
import { isActive } from '../../core/run/summary';
import { countOf } from '../../core/wording';
import { store } from '../../store/client';
import { defineOperation } from '../operation';
import { getReconciliation } from './read';
import { startReconciliation } from './start';

const LONGEST_WAIT_MINUTES = 60;

export const reconcileRun = defineOperation({
  name: 'reconcileRun',
  summary: "Reconcile a run's differences and wait for the result",
  permission: 'reconcile',
  input: startReconciliation.input,
  output: reconciliationSchema,
  async run(input, { caller }) {
    const { reconciliationId: id } = await startReconciliation(caller, input);
    const deadline = Date.now() + LONGEST_WAIT_MINUTES * 60_000;
    const status = async (): Promise<string> =>
      (await store().reconciliation.findUniqueOrThrow({ where: { id }, select: { status: true } })).status;
    for (let pause = 25; isActive(await status()); pause = Math.min(pause * 1.3, 300)) {
      if (Date.now() > deadline) {
        throw new RowproofError(
          'UNAVAILABLE',
          `The reconciliation has not ended after ${LONGEST_WAIT_MINUTES} minutes. It goes on: read /data-comparison/reconciliations/${id}.`,
        );
      }
      await setTimeout(pause);
    }
    const result = await getReconciliation(caller, { id });
    if (result.status === 'COMPLETED') return result;
    const written = result.dryRun ? 0 : result.insertedCount + result.updatedCount + result.deletedCount;
    const landed =
      written === 0
        ? ''
        : ` ${countOf(written, 'fix', 'fixes')} had landed before that; repeat the call for the rest.`;
    throw new RowproofError(
      isErrorCode(result.errorCode) ? result.errorCode : 'INTERNAL_ERROR',
      `${result.errorMessage}${landed}`,
    );
  },
});
