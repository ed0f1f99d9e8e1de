import { RowproofError } from '../../core/errors';
import { byId, deletedSchema } from '../inputs';
import { defineOperation } from '../operation';
import { findWorkflow } from './workflow';

export const deleteWorkflow = defineOperation({
  name: 'deleteWorkflow',
  summary:
    'Delete a workflow run that has ended. Its baselines, and the runs that hold its row differences, are kept',
  permission: 'configure',
  input: byId,
  output: deletedSchema,
  async run({ id }, { write }) {
    const { name } = await findWorkflow(id);
    await write(id, `Deleted the workflow run "${name}"`, async (transaction) => {
      const { count } = await transaction.workflow.deleteMany({ where: { id, endedAt: { not: null } } });
      if (count === 0) throw new RowproofError('CONFLICT', 'The workflow is still running. Cancel it first.');
    });
    return { id, deleted: true as const };
  },
});
