import { countRuns, suiteSchema, suiteStatus, suiteVerdict } from '../../core/run/suite';
import { isActive } from '../../core/run/summary';
import { whyOutdated } from '../../core/run/verdict';
import { store } from '../../store/client';
import { byId, found } from '../inputs';
import { defineOperation } from '../operation';
import { summariesFor } from '../runs/failure-text';

export const getSuite = defineOperation({
  name: 'getSuite',
  summary: 'Read a suite: its runs, and one verdict on them all',
  permission: 'view',
  input: byId,
  output: suiteSchema,
  async run({ id }, { caller }) {
    const { entityIds, firingId, startedBy, startedAt } = found(
      await store().suite.findUnique({ where: { id } }),
      'suite',
      id,
    );
    // Read before the runs, so that a firing which has ended never comes without its last one.
    const adding =
      firingId !== null && (await store().firing.count({ where: { id: firingId, endedAt: null } })) > 0;
    const stored = await store().run.findMany({
      where: { suiteId: id },
      orderBy: [{ startedAt: 'asc' }, { id: 'asc' }],
    });
    const runs = await summariesFor(caller, stored);
    const missing = Math.max(0, entityIds.length - runs.length);
    const counts = countRuns([
      ...runs.map((run) => (run.status === 'COMPLETED' && whyOutdated(run) ? undefined : run.status)),
      ...Array<undefined>(missing).fill(undefined),
    ]);
    const active = (adding && missing > 0) || runs.some(({ status }) => isActive(status));
    const validated = new Set(runs.map(({ entityId }) => entityId));
    return {
      id,
      status: !active
        ? suiteStatus(counts)
        : runs.every(({ status }) => status === 'PENDING')
          ? ('PENDING' as const)
          : ('RUNNING' as const),
      verdict: active ? null : suiteVerdict(counts),
      runs,
      entityIdsWithoutRun: entityIds.filter((entityId) => !validated.has(entityId)),
      startedBy,
      startedAt: startedAt.toISOString(),
    };
  },
});
