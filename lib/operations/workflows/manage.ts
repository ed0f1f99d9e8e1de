import { RowproofError } from '../../core/errors';
import { workflowResultSchema } from '../../core/workflow/results';
import { byId, titleSchema } from '../inputs';
import { defineOperation, defineDeletion } from '../operation';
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

export const deleteWorkflow = defineDeletion({
  name: 'deleteWorkflow',
  summary:
    'Delete a workflow run that has ended. Its baselines, and the runs that hold its row differences, are kept',
  permission: 'configure',
  input: byId,
  async run({ id }, { write }) {
    const { name } = await findWorkflow(id);
    await write(id, `Deleted the workflow run "${name}"`, async (transaction) => {
      const { count } = await transaction.workflow.deleteMany({ where: { id, endedAt: { not: null } } });
      if (count === 0) throw new RowproofError('CONFLICT', 'The workflow is still running. Cancel it first.');
    });
  },
});
