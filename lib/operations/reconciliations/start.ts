import { hash, randomUUID } from 'node:crypto';
import { connectorFor } from '../../connectors/registry';
import { addressAt } from '../../connectors/url';
import { keySchema } from '../../core/entity/definition';
import { invalidField, RowproofError } from '../../core/errors';
import {
  reconciliationSchema,
  repairOptionsSchema,
  selectionSchema,
  settleSecondsSchema,
} from '../../core/reconcile/request';
import type { FrozenReconciliation } from '../../core/run/frozen';
import { countOf, quoteAll } from '../../core/wording';
import { enqueue } from '../../store/jobs';
import { copyingOf } from '../access/guards';
import { keepMasks } from '../access/keep-masks';
import { defineOperation, starterOf } from '../operation';
import { groupListsOf } from '../runs/filter';
import { searchedColumns } from '../runs/key-search';
import { maskingFor } from '../runs/masking';
import { refuseRedefined } from '../runs/outdated';
import { byJobId } from '../runs/read';
import { findRun, frozenOf, jobOf, outcomeOf, refuseEmptied } from '../runs/run';
import { interruptedJob } from './interrupted';
import { countSelected, refuseWider, selectedBy } from './reconciliation';
import { toReconciliationView } from './view';

export const startReconciliation = defineOperation({
  name: 'startReconciliation',
  summary: 'Queue a reconciliation and answer at once',
  permission: 'reconcile',
  input: byJobId.extend({
    ...selectionSchema.shape,
    ...repairOptionsSchema.shape,
    settleSeconds: settleSecondsSchema.default(0),
    comparisonKey: keySchema.nullish().describe("If given, it must be the run's"),
  }),
  output: reconciliationSchema,
  async run({ jobId, comparisonKey, settleSeconds, ...request }, { caller, write }) {
    const { key: search, column, cause, group, recurrence, ...unfiltered } = request;
    const { reconcileAll, differenceIds, differenceTypes, exceptIds, atMost, ...options } = unfiltered;
    const run = await findRun(jobId);
    const target = connectorFor(addressAt(frozenOf(run).ends.target.location).engine);
    if (target.readOnly) throw new RowproofError('CONFLICT', target.readOnly);
    if (reconcileAll ? differenceIds : !differenceIds?.length) {
      throw invalidField(
        'differenceIds',
        `Give differenceIds, or set reconcileAll to true${reconcileAll ? ', but not both' : ''}.`,
      );
    }
    if (differenceIds && exceptIds?.length)
      throw invalidField(
        'exceptIds',
        'exceptIds goes with reconcileAll. Leave those ids out of differenceIds instead.',
      );
    const filter = { key: search, column, cause, group, recurrence };
    const [narrowing] = Object.entries(filter).find(([, given]) => given !== undefined) ?? [];
    if (differenceIds && narrowing)
      throw invalidField(
        narrowing,
        `${narrowing} goes with reconcileAll. Give it, or differenceIds, but not both.`,
      );
    const { layout, status, scope } = outcomeOf(run);
    if (!layout || !status.startsWith('COMPLETED')) {
      const why = scope.countOnly ? 'only counted rows' : `is ${status}`;
      throw new RowproofError(
        'CONFLICT',
        `This run ${why}. Only a run that has compared rows and completed can be reconciled.`,
      );
    }
    refuseEmptied(run);
    await refuseRedefined(run);
    const key = layout.key.map(({ name }) => name);
    if (comparisonKey?.length && comparisonKey.join('\0') !== key.join('\0')) {
      throw invalidField(
        'comparisonKey',
        `This run matched rows by ${quoteAll(key)}, and can be reconciled by no other key. Leave comparisonKey out.`,
      );
    }

    const selection = { reconcileAll, differenceIds, differenceTypes, exceptIds, atMost, ...filter };
    const frozen: FrozenReconciliation = {
      ...frozenOf(run),
      role: caller.role,
      layout,
      capped: run.capped,
      options,
      selection,
      settleSeconds: options.dryRun ? undefined : settleSeconds || undefined,
    };
    // Both refuse at once what the worker would refuse later.
    await jobOf(frozen);
    const masking = await maskingFor(frozen, layout, caller.role);
    if (narrowing) frozen.groups = await groupListsOf({ run, masking }, filter);
    if (search) frozen.searched = searchedColumns({ run, masking });
    if (!options.dryRun) await keepMasks({ copies: [copyingOf(frozen, layout)] });
    const selected = await countSelected(await selectedBy(run, frozen));
    refuseWider(selection, selected);

    const table = target.locksWholeDatabase ? null : layout.tables.target;
    const targetKey = hash('sha256', JSON.stringify([frozen.ends.target.location, table]));
    const data = {
      id: randomUUID(),
      runId: jobId,
      entityId: run.entityId,
      pipelineId: run.pipelineId,
      dryRun: options.dryRun,
      targetKey,
      frozen: JSON.stringify(frozen),
      status: 'PENDING',
      selected,
      startedBy: starterOf(caller),
    };
    const consents = Object.entries(options).flatMap(([name, on]) =>
      on === true && name !== 'dryRun' ? [name] : [],
    );
    const summary = `${options.dryRun ? 'Previewed' : 'Started to reconcile'} ${countOf(selected, 'difference')} into "${layout.tables.target.name}" on "${frozen.ends.target.name}"${consents.length > 0 ? `, with ${consents.join(', ')}` : ''}`;
    const earlier = await interruptedJob({ ...data, undoesId: null });
    const created = await write((earlier ?? data).id, summary, async (transaction) => {
      if (earlier) return earlier;
      await enqueue(transaction, [{ kind: 'reconciliation', subjectId: data.id, lane: targetKey }]);
      return transaction.reconciliation.create({ data });
    });
    return toReconciliationView(created, caller.role);
  },
});
