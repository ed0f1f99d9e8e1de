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
import { findReconciliation, type Group, repairsOfSuite } from './group';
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
async function viewsOf(groups: Group[], total: number, role: Role): Promise<Page<ReconciliationView>> {
  const items: ReconciliationView[] = [];
  for (const group of groups) {
    const view = await unlessDenied(toReconciliationView(group, role));
    if (view) items.push(view);
  }
  return { items, total: total - (groups.length - items.length) };
}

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
  return viewsOf(
    jobs.map((job) => ({ id: job.id, parts: [job] })),
    total,
    role,
  );
}

export const listSuiteReconciliations = defineOperation({
  name: 'listSuiteReconciliations',
  summary: 'List the reconciliations of a whole suite, newest first. Previews are left out',
  permission: 'view',
  input: byId.extend(paging),
  output: pageOf(reconciliationSchema),
  async run({ id, offset, limit }, { caller }) {
    const groups = await repairsOfSuite(id);
    return viewsOf(groups.slice(offset, offset + limit), groups.length, caller.role);
  },
});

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
