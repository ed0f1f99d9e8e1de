import { keepMasks } from '../access/keep-masks';
import { defineDeletion } from '../operation';
import { entityAddress, findEntity } from './entity';

export const deleteEntity = defineDeletion({
  name: 'deleteEntity',
  summary: 'Delete an entity. Its runs are kept',
  permission: 'configure',
  input: entityAddress,
  async run(where, { write }) {
    const { id, sourceTable } = await findEntity(where);
    await keepMasks();
    await write(id, `Deleted the entity "${sourceTable}"`, (transaction) =>
      transaction.entity.deleteMany({ where }),
    );
  },
});
