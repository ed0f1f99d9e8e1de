import { keepMasks } from '../access/keep-masks';
import { byId } from '../inputs';
import { defineDeletion } from '../operation';
import { findPipeline } from './pipeline';

export const deletePipeline = defineDeletion({
  name: 'deletePipeline',
  summary: 'Delete a pipeline and its entities. Their runs are kept',
  permission: 'configure',
  input: byId,
  async run({ id }, { write }) {
    const { name } = await findPipeline(id);
    await keepMasks();
    await write(id, `Deleted the pipeline "${name}"`, (transaction) =>
      transaction.pipeline.deleteMany({ where: { id } }),
    );
  },
});
