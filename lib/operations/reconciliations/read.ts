import { reconciliationSchema } from '../../core/reconcile/request';
import { store } from '../../store/client';
import { byId, found, pageOf, paging } from '../inputs';
import { defineOperation } from '../operation';
import { byJobId } from '../runs/read';
import { findRun } from '../runs/run';
import { toReconciliationView } from './reconciliation';

export const getReconciliation = defineOperation({
  name: 'getReconciliation',
  summary: 'Read a reconciliation, with its progress or its result',
  permission: 'view',
  input: byId,
  output: reconciliationSchema,
  run: async ({ id }, { caller }) =>
    toReconciliationView(
      found(await store().reconciliation.findUnique({ where: { id } }), 'reconciliation', id),
      caller.role,
    ),
});

export const listReconciliations = defineOperation({
  name: 'listReconciliations',
  summary: "List a run's reconciliations, newest first",
  permission: 'view',
  input: byJobId.extend(paging),
  output: pageOf(reconciliationSchema),
  async run({ jobId, limit, offset }, { caller }) {
    const where = { runId: (await findRun(jobId)).id };
    const rows = await store().reconciliation.findMany({
      where,
      orderBy: { startedAt: 'desc' },
      take: limit,
      skip: offset,
    });
    return {
      items: await Promise.all(rows.map((row) => toReconciliationView(row, caller.role))),
      total: await store().reconciliation.count({ where }),
    };
  },
});
