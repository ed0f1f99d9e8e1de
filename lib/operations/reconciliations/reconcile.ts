import { reconciliationSchema, writtenCount } from '../../core/reconcile/request';
import { countOf } from '../../core/wording';
import { defineOperation } from '../operation';
import { startReconciliation } from './start';
import { toReconciliationView } from './view';
import { errorOf, whenEnded } from './wait';

export const reconcileRun = defineOperation({
  name: 'reconcileRun',
  summary: "Reconcile a run's differences and wait for the result",
  permission: 'reconcile',
  input: startReconciliation.input,
  output: reconciliationSchema,
  async run(input, { caller }) {
    const { id } = await startReconciliation(caller, input);
    const result = await toReconciliationView(await whenEnded(id), caller.role);
    if (result.status !== 'FAILED') return result;
    const written = result.dryRun ? 0 : writtenCount(result);
    const landed = written > 0 ? countOf(written, 'fix', 'fixes') : result.undoable && 'No fix';
    throw errorOf(result, landed && `${landed} had landed`);
  },
});
