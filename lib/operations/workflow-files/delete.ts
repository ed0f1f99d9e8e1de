import { byId } from '../inputs';
import { defineDeletion } from '../operation';
import { findSavedWorkflow } from './saved-workflow';

export const deleteSavedWorkflow = defineDeletion({
  name: 'deleteSavedWorkflow',
  summary: 'Delete a saved workflow. Its runs are kept',
  permission: 'configure',
  input: byId,
  async run({ id }, { write }) {
    const { name } = await findSavedWorkflow(id);
    await write(id, `Deleted the saved workflow "${name}"`, (transaction) =>
      transaction.savedWorkflow.deleteMany({ where: { id } }),
    );
  },
});
