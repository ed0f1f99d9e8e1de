import { z } from 'zod';
import { savedSummarySchema, savedWorkflowSchema } from '../../core/workflow/saved';
import { store } from '../../store/client';
import { byId, idSchema, pageOf, paging } from '../inputs';
import { byName, readPage } from '../listing';
import { defineOperation } from '../operation';
import { findSavedWorkflow, toSavedSummary, toSavedView } from './saved-workflow';

export const listSavedWorkflows = defineOperation({
  name: 'listSavedWorkflows',
  summary: 'List saved workflows, without their text',
  permission: 'view',
  input: z.strictObject({ pipelineId: idSchema.optional(), ...paging }),
  output: pageOf(savedSummarySchema),
  run({ pipelineId, ...page }) {
    const query = { where: { pipelineId }, omit: { yaml: true }, orderBy: byName } as const;
    return readPage(store().savedWorkflow, query, page, toSavedSummary);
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
