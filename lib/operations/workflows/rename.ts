import { workflowResultSchema } from '../../core/workflow/results';
import { byId, titleSchema } from '../inputs';
import { defineOperation } from '../operation';
import { getWorkflow } from './read';

export const renameWorkflow = defineOperation({
  name: 'renameWorkflow',
  summary: 'Rename a workflow run. Nothing else about it can change',
  permission: 'configure',
  input: byId.extend({ name: titleSchema }),
  output: workflowResultSchema,
  async run({ id, name }, { caller, write }) {
    const before = await getWorkflow(caller, { id });
    await write(id, `Renamed the workflow run "${before.name}" to "${name}"`, (transaction) =>
      transaction.workflow.updateMany({ where: { id }, data: { name } }),
    );
    return { ...before, name };
  },
});
