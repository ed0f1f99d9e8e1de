import { z } from 'zod';
import type { Role } from '../../core/access/roles';
import { reconciliationSchema, type ReconciliationView } from '../../core/reconcile/request';
import type { Page } from '../../core/views';
import { type Prisma, store } from '../../store/client';
import { unlessDenied } from '../denied';
import { byId, idSchema, pageOf, paging } from '../inputs';
import { type Paging, readPage } from '../listing';
import { defineOperation } from '../operation';
import { byJobId } from '../runs/read';
import { findRun } from '../runs/run';
import { findReconciliation } from './reconciliation';
import { toReconciliationView } from './view';

export const getReconciliation = defineOperation({
  name: 'getReconciliation',
  summary: 'Read a reconciliation, with its progress or its result, and its undos',
  permission: 'view',
  input: byId,
  output: reconciliationSchema,
  run: async ({ id }, { caller }) => toReconciliationView(await findReconciliation(id), caller.role),
});

/** Leaves out those of a table that the role may not read. */
async function list(
  filter: Prisma.ReconciliationWhereInput,
  page: Paging,
  role: Role,
): Promise<Page<ReconciliationView>> {
  const where = { ...filter, undoesId: null };
  const { items: jobs, total } = await readPage(
    store().reconciliation,
    { where, orderBy: { startedAt: 'desc' } },
    page,
  );
  const items: ReconciliationView[] = [];
  for (const job of jobs) {
    const view = await unlessDenied(toReconciliationView(job, role));
    if (view) items.push(view);
  }
  return { items, total: total - (jobs.length - items.length) };
}

export const listReconciliations = defineOperation({
  name: 'listReconciliations',
  summary: "List a run's reconciliations and previews, newest first",
  permission: 'view',
  input: byJobId.extend(paging),
  output: pageOf(reconciliationSchema),
  run: async ({ jobId, ...page }, { caller }) =>
    list({ runId: (await findRun(jobId)).id }, page, caller.role),
});

export const listAllReconciliations = defineOperation({
  name: 'listAllReconciliations',
  summary:
    'List reconciliations, also those of deleted runs and entities, newest first. Previews are left out',
  permission: 'view',
  input: z.strictObject({
    pipelineId: idSchema.optional(),
    entityId: idSchema.optional(),
    jobId: idSchema.optional(),
    ...paging,
  }),
  output: pageOf(reconciliationSchema),
  run: ({ pipelineId, entityId, jobId, ...page }, { caller }) =>
    list({ pipelineId, entityId, runId: jobId, dryRun: false }, page, caller.role),
});
