import { z } from 'zod';
import type { Page } from '../../core/views';
import { store, type Subscription } from '../../store/client';
import { dropJobs } from '../../store/jobs';
import { byId, deletedSchema, pageOf, paging } from '../inputs';
import { oldestFirst, readPage } from '../listing';
import { defineDeletion, defineOperation, type Operation } from '../operation';
import { type Channel, channels, findSubscription } from './subscription';

const listInput = z.strictObject(paging);

interface Management<View> {
  list: Operation<typeof listInput, Page<View>>;
  get: Operation<typeof byId, View>;
  remove: Operation<typeof byId, z.infer<typeof deletedSchema>>;
}

/** Even reading takes a Manager, because a webhook's URL is often its credential. */
export function manage<View>(
  channel: Channel,
  schema: z.ZodType<View>,
  toView: (subscription: Subscription) => Promise<View>,
): Management<View> {
  const { noun, Name } = channels[channel];
  return {
    list: defineOperation({
      name: `list${Name}s`,
      summary: `List ${noun}s, each with its last delivery`,
      permission: 'configure',
      input: listInput,
      output: pageOf(schema),
      async run(page) {
        const { items, total } = await readPage(
          store().subscription,
          { where: { channel }, orderBy: oldestFirst },
          page,
        );
        return { items: await Promise.all(items.map(toView)), total };
      },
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
