import { keepMasks } from '../access/keep-masks';
import { deletedSchema } from '../inputs';
import { defineOperation } from '../operation';
import { entityAddress, findEntity } from './entity';

export const deleteEntity = defineOperation({
  name: 'deleteEntity',
  summary: 'Delete an entity. Its runs are kept',
  permission: 'configure',
  input: entityAddress,
  output: deletedSchema,
  async run(where, { write }) {
    const { id, sourceTable } = await findEntity(where);
    await keepMasks();
    await write(id, `Deleted the entity "${sourceTable}"`, (transaction) =>
      transaction.entity.deleteMany({ where }),
    );
    return { id, deleted: true as const };
  },
});
