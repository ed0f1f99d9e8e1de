import { z } from 'zod';
import { store, type Subscription } from '../../store/client';
import { dropJobs } from '../../store/jobs';
import { byId, pageOf, paging } from '../inputs';
import { oldestFirst, readPage } from '../listing';
import { defineDeletion, defineOperation } from '../operation';
import { type Channel, channels, findSubscription } from './subscription';

/** Even reading takes a Manager, because a webhook's URL is often its credential. */
// eslint-disable-next-line @typescript-eslint/explicit-module-boundary-types -- each operation's type comes from its schemas
export function manage<View>(
  channel: Channel,
  schema: z.ZodType<View>,
  toView: (subscription: Subscription) => Promise<View>,
) {
  const { noun, Name } = channels[channel];
  return {
    list: defineOperation({
      name: `list${Name}s`,
      summary: `List ${noun}s, each with its last delivery`,
      permission: 'configure',
      input: z.strictObject(paging),
      output: pageOf(schema),
      run: (page) =>
        readPage(store().subscription, { where: { channel }, orderBy: oldestFirst }, page, toView),
    }),
    get: defineOperation({
      name: `get${Name}`,
      summary: `Read one ${noun}`,
      permission: 'configure',
      input: byId,
      output: schema,
      run: async ({ id }) => toView(await findSubscription(channel, id)),
    }),
    remove: defineDeletion({
      name: `delete${Name}`,
      summary: `Delete one ${noun}, with its log and whatever still waits to be sent`,
      permission: 'configure',
      input: byId,
      async run({ id }, { write }) {
        const { name } = await findSubscription(channel, id);
        await write(id, `Deleted the ${noun} "${name}"`, async (transaction) => {
          await dropJobs(transaction, { ownerId: id });
          await transaction.subscription.deleteMany({ where: { id } });
        });
      },
    }),
  };
}
