import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { requireWorkflow } from '../../core/workflow/language/load';
import { savedWorkflowSchema } from '../../core/workflow/saved';
import { byId } from '../inputs';
import { defineOperation } from '../operation';
import { findPipeline } from '../pipelines/pipeline';
import { fileFields, findSavedWorkflow, toSavedView } from './saved-workflow';

/** Throws for a broken file, which is never saved: a schedule may be about to run it. */
function countTables(yaml: string): number {
  return requireWorkflow(yaml).workflow.objects.length;
}

export const createSavedWorkflow = defineOperation({
  name: 'createSavedWorkflow',
  summary: 'Save a workflow, so that an Operator or a schedule can run it',
  permission: 'configure',
  input: z.strictObject(fileFields),
  output: savedWorkflowSchema,
  async run(file, { caller, write }) {
    await findPipeline(file.pipelineId);
    const data = { id: randomUUID(), ...file, tableCount: countTables(file.yaml), updatedBy: caller.email };
    return toSavedView(
      await write(data.id, `Saved the workflow "${file.name}"`, (transaction) =>
        transaction.savedWorkflow.create({ data }),
      ),
    );
  },
});

export const updateSavedWorkflow = defineOperation({
  name: 'updateSavedWorkflow',
  summary: 'Change a saved workflow. Its earlier runs keep the text that they ran',
  permission: 'configure',
  input: byId.extend(createSavedWorkflow.input.partial().shape),
  output: savedWorkflowSchema,
  async run({ id, ...changes }, { caller, write }) {
    const before = await findSavedWorkflow(id);
    if (changes.pipelineId !== undefined) await findPipeline(changes.pipelineId);
    const tableCount = changes.yaml === undefined ? undefined : countTables(changes.yaml);
    return toSavedView(
      await write(id, `Changed the saved workflow "${changes.name ?? before.name}"`, (transaction) =>
        transaction.savedWorkflow.update({
          where: { id },
          data: { ...changes, tableCount, updatedBy: caller.email },
        }),
      ),
    );
  },
});
