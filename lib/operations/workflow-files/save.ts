import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { holdsHidden, keptText } from '../../core/access/literals';
import { savedWorkflowSchema } from '../../core/workflow/saved';
import { byId } from '../inputs';
import { defineOperation } from '../operation';
import { findPipeline } from '../pipelines/pipeline';
import {
  editableSavedWorkflow,
  fileFields,
  findSavedWorkflow,
  loadFor,
  refuseMaskedCopy,
  shownOn,
  toSavedView,
} from './saved-workflow';

/** Throws for a broken file, which is never saved: a schedule may be about to run it. */
async function countTables({ pipelineId, yaml }: { pipelineId: string; yaml: string }): Promise<number> {
  return loadFor(await findPipeline(pipelineId), yaml).workflow.objects.length;
}

export const createSavedWorkflow = defineOperation({
  name: 'createSavedWorkflow',
  summary: 'Save a workflow, so that an Operator or a schedule can run it',
  permission: 'configure',
  input: z.strictObject(fileFields),
  output: savedWorkflowSchema,
  async run(file, { caller, write }) {
    await refuseMaskedCopy(file.yaml, caller.role);
    const data = { id: randomUUID(), ...file, tableCount: await countTables(file), updatedBy: caller.email };
    return toSavedView(
      await write(data.id, `Saved the workflow "${file.name}"`, (transaction) =>
        transaction.savedWorkflow.create({ data }),
      ),
      caller.role,
    );
  },
});

export const updateSavedWorkflow = defineOperation({
  name: 'updateSavedWorkflow',
  summary: 'Change a saved workflow. Its earlier runs keep the text that they ran',
  permission: 'configure',
  input: byId.extend(createSavedWorkflow.input.partial().shape),
  output: savedWorkflowSchema,
  edits: async ({ id }, client) => editableSavedWorkflow(await findSavedWorkflow(id, client)),
  async run({ id, ...changes }, { caller, write }) {
    const before = await findSavedWorkflow(id);
    const { pipelineId = before.pipelineId } = changes;
    const shown = await shownOn(before.pipelineId, before.yaml, caller.role);
    const yaml = keptText('This workflow', before.yaml, shown, changes.yaml);
    if (yaml !== before.yaml) await refuseMaskedCopy(yaml, caller.role);
    if (shown !== before.yaml && shown !== (await shownOn(pipelineId, yaml, caller.role)))
      throw holdsHidden('This workflow');
    const tableCount = await countTables({ pipelineId, yaml });
    return toSavedView(
      await write(id, `Changed the saved workflow "${before.name}"`, (transaction) =>
        transaction.savedWorkflow.update({
          where: { id },
          data: { ...changes, yaml, tableCount, updatedBy: caller.email },
        }),
      ),
      caller.role,
    );
  },
});
