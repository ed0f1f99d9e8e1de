import { z } from 'zod';
import { startedSchema } from '../../core/workflow/saved';
import { byId } from '../inputs';
import { defineOperation } from '../operation';
import { findPipeline } from '../pipelines/pipeline';
import { launchWorkflow } from '../workflows/launch';
import { fileFields, findSavedWorkflow, loadFor, refuseMaskedCopy } from './saved-workflow';

export const submitWorkflow = defineOperation({
  name: 'submitWorkflow',
  summary: 'Run a workflow file on a pipeline. A broken file starts nothing',
  permission: 'configure',
  input: z.strictObject({
    ...fileFields,
    name: fileFields.name.optional().describe("By default the pipeline's"),
    strict: z.boolean().default(false).describe('Refuse a file that has warnings'),
  }),
  output: startedSchema,
  async run({ pipelineId, yaml, strict, name }, context) {
    const pipeline = await findPipeline(pipelineId);
    await refuseMaskedCopy(yaml, context.caller.role);
    const loaded = loadFor(pipeline, yaml, strict);
    const file = { pipelineId, yaml, name: name ?? pipeline.name, savedWorkflowId: null };
    return { id: await launchWorkflow({ ...file, ...loaded }, context), warnings: loaded.warnings };
  },
});

export const startSavedWorkflow = defineOperation({
  name: 'startSavedWorkflow',
  summary: 'Run a saved workflow',
  permission: 'run',
  input: byId,
  output: startedSchema,
  async run({ id }, context) {
    const { pipelineId, yaml, name } = await findSavedWorkflow(id);
    const loaded = loadFor(await findPipeline(pipelineId), yaml);
    const file = { pipelineId, yaml, name, savedWorkflowId: id };
    return { id: await launchWorkflow({ ...file, ...loaded }, context), warnings: loaded.warnings };
  },
});
