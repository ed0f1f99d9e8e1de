import { workflowResultSchema } from '../../core/workflow/results';
import { byId, titleSchema } from '../inputs';
import { defineOperation } from '../operation';
import { getWorkflow } from './read';
import { editableWorkflow, findWorkflow } from './workflow';

export const renameWorkflow = defineOperation({
  name: 'renameWorkflow',
  summary: 'Rename a workflow run. Nothing else about it can change',
  permission: 'configure',
  input: byId.extend({ name: titleSchema }),
  output: workflowResultSchema,
  edits: async ({ id }, client) => editableWorkflow(await findWorkflow(id, client)),
  async run({ id, name }, { caller, write }) {
    const before = await findWorkflow(id);
    await write(id, `Renamed the workflow run "${before.name}"`, (transaction) =>
      transaction.workflow.updateMany({ where: { id }, data: { name } }),
    );
    return getWorkflow(caller, { id });
  },
});
