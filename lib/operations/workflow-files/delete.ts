import { byId, deletedSchema } from '../inputs';
import { defineOperation } from '../operation';
import { findSavedWorkflow } from './saved-workflow';

export const deleteSavedWorkflow = defineOperation({
  name: 'deleteSavedWorkflow',
  summary: 'Delete a saved workflow. Its runs are kept',
  permission: 'configure',
  input: byId,
  output: deletedSchema,
  async run({ id }, { write }) {
    const { name } = await findSavedWorkflow(id);
    await write(id, `Deleted the saved workflow "${name}"`, (transaction) =>
      transaction.savedWorkflow.deleteMany({ where: { id } }),
    );
    return { id, deleted: true as const };
  },
});
