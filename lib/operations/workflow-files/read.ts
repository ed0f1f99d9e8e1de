import { z } from 'zod';
import { savedSummarySchema, savedWorkflowSchema } from '../../core/workflow/saved';
import { store } from '../../store/client';
import { byId, idSchema, pageOf, paging } from '../inputs';
import { defineOperation } from '../operation';
import { findSavedWorkflow, toSavedSummary, toSavedView } from './saved-workflow';

export const listSavedWorkflows = defineOperation({
  name: 'listSavedWorkflows',
  summary: 'List saved workflows, without their text',
  permission: 'view',
  input: z.strictObject({ pipelineId: idSchema.optional(), ...paging }),
  output: pageOf(savedSummarySchema),
  async run({ limit, offset, ...where }) {
    const saved = await store().savedWorkflow.findMany({
      where,
      omit: { yaml: true },
      orderBy: [{ name: 'asc' }, { id: 'asc' }],
      take: limit,
      skip: offset,
    });
    return { items: saved.map(toSavedSummary), total: await store().savedWorkflow.count({ where }) };
  },
});

export const getSavedWorkflow = defineOperation({
  name: 'getSavedWorkflow',
  summary: 'Read a saved workflow',
  permission: 'view',
  input: byId,
  output: savedWorkflowSchema,
  run: async ({ id }, { caller }) => toSavedView(await findSavedWorkflow(id), caller.role),
});
