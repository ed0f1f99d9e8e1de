import { at } from '../../core/at';
import { isRowproofError, orRefusal, RowproofError } from '../../core/errors';
import { groupBy } from '../../core/group-by';
import { reconciliationSchema } from '../../core/reconcile/request';
import { isActive } from '../../core/run/summary';
import { type Run, storable, store } from '../../store/client';
import { byId } from '../inputs';
import { defineOperation } from '../operation';
import { outcomeOf } from '../runs/run';
import { getSuite } from '../suites/read';
import { choose, type Chosen, layoutToRepair, refuseUnclear, requestSchema, startJob } from './start';

/** Gives a run's share of the ids. The first also gets those that none has, and reports them as skipped. */
async function shareOut(ids: string[], runs: Run[]): Promise<(run: Run) => string[]> {
  const known = await store().difference.findMany({
    where: { id: { in: ids.map(storable) }, runId: { in: runs.map(({ id }) => id) } },
    select: { id: true, runId: true },
  });
  const owners = new Map(known.map(({ id, runId }) => [id, runId]));
  const shares = groupBy(ids, (id) => owners.get(id) ?? at(runs, 0).id);
  return (run) => shares.get(run.id) ?? [];
}

export const startSuiteReconciliation = defineOperation({
  name: 'startSuiteReconciliation',
  summary: "Queue one reconciliation of all of a suite's tables, and answer at once",
  permission: 'reconcile',
  input: byId.extend(requestSchema.omit({ group: true }).shape),
  output: reconciliationSchema,
  async run({ id, ...request }, context) {
    const suite = await getSuite(context.caller, { id });
    refuseUnclear(request);
    if (isActive(suite.status))
      throw new RowproofError('CONFLICT', 'This suite is still running. Reconcile it when it has ended.');
    const all = await store().run.findMany({ where: { suiteId: id }, orderBy: { id: 'asc' } });
    const runs = all.filter((run) => !isRowproofError(orRefusal(() => layoutToRepair(run))));
    if (runs.length === 0) {
      if (all[0]) layoutToRepair(all[0]);
      throw new RowproofError('CONFLICT', 'This suite has no run, so there is nothing to reconcile.');
    }

    const idsOf = request.differenceIds && (await shareOut(request.differenceIds, runs));
    const advances = (run: Run): boolean => true;
    const wanted = runs.filter((run) =>
      idsOf ? idsOf(run).length > 0 : outcomeOf(run).totalDifferences > 0 || advances(run),
    );
    const chosen: Chosen[] = [];
    // A suite that matches is reconciled all the same, as a run is, and nothing is written.
    for (const run of wanted.length > 0 ? wanted : runs.slice(0, 1)) {
      const one = await choose(run, { ...request, differenceIds: idsOf?.(run) }, context.caller.role);
      const frozen = { ...one.frozen, advancesSequences: advances(run), leftOut: all.length - runs.length };
      chosen.push({ ...one, frozen });
    }
    return startJob(chosen, request, id, context);
  },
});
