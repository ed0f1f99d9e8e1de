import { keepMasks } from '../access/keep-masks';
import { byId, deletedSchema } from '../inputs';
import { defineOperation } from '../operation';
import { findPipeline } from './pipeline';

export const deletePipeline = defineOperation({
  name: 'deletePipeline',
  summary: 'Delete a pipeline and its entities. Their runs are kept',
  permission: 'configure',
  input: byId,
  output: deletedSchema,
  async run({ id }, { write }) {
    const { name } = await findPipeline(id);
    await keepMasks();
    await write(id, `Deleted the pipeline "${name}"`, (transaction) =>
      transaction.pipeline.deleteMany({ where: { id } }),
    );
    return { id, deleted: true as const };
  },
});
