import { RowproofError } from '../../core/errors';
import { quoteAll } from '../../core/wording';
import { keepMasks, sightBeforeLeaving } from '../access/keep-masks';
import { byId, deletedSchema } from '../inputs';
import { defineOperation } from '../operation';
import { findConnection, refuseBuiltIn } from './connection';

export const deleteConnection = defineOperation({
  name: 'deleteConnection',
  summary: 'Delete a connection that no pipeline or app uses',
  permission: 'configure',
  input: byId,
  output: deletedSchema,
  async run({ id }, { write }) {
    refuseBuiltIn(id, 'deleted');
    const connection = await findConnection(id);
    const { name } = connection;
    await sightBeforeLeaving(connection);
    await keepMasks();
    await write(id, `Deleted the connection "${name}"`, async (transaction) => {
      const users = await transaction.pipeline.findMany({
        where: { OR: [{ sourceConnectionId: id }, { targetConnectionId: id }] },
        take: 5,
      });
      if (users.length > 0) {
        throw new RowproofError(
          'CONFLICT',
          `The connection "${name}" is used by ${quoteAll(users.map((pipeline) => pipeline.name))}. Change or delete that pipeline first.`,
        );
      }
      const app = await transaction.app.findFirst({ where: { connectionId: id }, select: { name: true } });
      if (app) {
        throw new RowproofError(
          'CONFLICT',
          `The connection "${name}" is used by the app "${app.name}". Delete that app first.`,
        );
      }
      await transaction.savedQuery.deleteMany({ where: { connectionId: id } });
      await transaction.connection.update({
        where: { id },
        data: { deletedAt: new Date(), sealedPassword: null },
      });
    });
    return { id, deleted: true as const };
  },
});
