import { createHash, randomUUID } from 'node:crypto';
import { keySchema } from '../../core/entity/definition';
import { invalidField, RowproofError } from '../../core/errors';
import { reconciliationSchema, repairOptionsSchema, selectionSchema } from '../../core/reconcile/request';
import { countOf, quoteAll } from '../../core/wording';
import { enqueue } from '../../store/queue';
import { defineOperation } from '../operation';
import { maskingFor } from '../runs/masking';
import { byJobId } from '../runs/read';
import { findRun, frozenOf, jobOf, outcomeOf } from '../runs/run';
import { type FrozenReconciliation, selectDifferences, toReconciliationView } from './reconciliation';

export const startReconciliation = defineOperation({
  name: 'startReconciliation',
  summary: 'Queue a reconciliation and answer at once',
  permission: 'reconcile',
  input: byJobId.extend({
    ...selectionSchema.shape,
    ...repairOptionsSchema.shape,
    comparisonKey: keySchema.nullish().describe("If given, it must be the run's"),
  }),
  output: reconciliationSchema,
  async run(
    { jobId, comparisonKey, reconcileAll, differenceIds, differenceTypes, exceptIds, ...options },
    { caller, write },
  ) {
    const run = await findRun(jobId);
    if (reconcileAll === Boolean(differenceIds?.length)) {
      throw invalidField(
        'differenceIds',
        `Give differenceIds, or set reconcileAll to true${reconcileAll ? ', but not both' : ''}.`,
      );
    }
    const { layout, status, scope } = outcomeOf(run);
    if (!layout || !status.startsWith('COMPLETED')) {
      const why = scope.countOnly ? 'only counted rows' : `is ${status}`;
      throw new RowproofError(
        'CONFLICT',
        `This run ${why}. Only a run that has compared rows and completed can be reconciled.`,
      );
    }
    const key = layout.key.map(({ name }) => name);
    if (comparisonKey?.length && comparisonKey.join('\0') !== key.join('\0')) {
      throw invalidField(
        'comparisonKey',
        `This run matched rows by ${quoteAll(key)}, and can be reconciled by no other key. Leave comparisonKey out.`,
      );
    }

    const selection = { reconcileAll, differenceIds, differenceTypes, exceptIds };
    const frozen: FrozenReconciliation = {
      ...frozenOf(run),
      role: caller.role,
      layout,
      capped: run.capped,
      options,
      selection,
    };
    // Both refuse at once what the worker would refuse later.
    await jobOf(frozen);
    await maskingFor(frozen, layout, caller.role);
    const selected = reconcileAll
      ? (await selectDifferences(jobId, selection, { id: true })).length
      : new Set(differenceIds).size;

    const targetKey = createHash('sha256')
      .update(JSON.stringify([frozen.ends.target.location, layout.tables.target]))
      .digest('hex');
    const data = {
      id: randomUUID(),
      runId: jobId,
      targetKey,
      frozen: JSON.stringify(frozen),
      status: 'PENDING',
      selected,
      startedBy: caller.email,
    };
    const summary = `${options.dryRun ? 'Previewed' : 'Reconciled'} ${countOf(selected, 'difference')} into "${layout.tables.target.name}" on "${frozen.ends.target.name}"`;
    const created = await write(data.id, summary, async (transaction) => {
      await enqueue(transaction, 'reconciliations', { id: data.id }, targetKey);
      return transaction.reconciliation.create({ data });
    });
    return toReconciliationView(created, caller.role);
  },
});
