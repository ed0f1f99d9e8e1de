import { z } from 'zod';
import { messageInWords } from '../../core/events/in-words';
import { bellSchema } from '../../core/events/views';
import { store } from '../../store/client';
import { tellerFor, toldEvent } from '../events/told';
import { idSchema, paging } from '../inputs';
import { readPage } from '../listing';
import { defineOperation } from '../operation';
import { viewOf } from '../view';

function countUnread(userId: string): Promise<number> {
  return store().notification.count({ where: { userId, read: false } });
}

export const listNotifications = defineOperation({
  name: 'listNotifications',
  summary: 'List what your bell has collected, newest first',
  permission: 'view',
  input: z.strictObject(paging),
  output: bellSchema,
  async run(page, { caller }) {
    const { items: rows, total } = await readPage(
      store().notification,
      { where: { userId: caller.id }, include: { event: true }, orderBy: { event: { position: 'desc' } } },
      page,
    );
    const tell = await tellerFor(caller.role);
    const items = rows.map(({ read, event }) => {
      const told = toldEvent(event, tell);
      const inWords = messageInWords(told.message, JSON.parse(told.data) as Record<string, unknown>);
      return viewOf(bellSchema.shape.items.element, { ...told, inWords, read });
    });
    return { items, total, unreadCount: await countUnread(caller.id) };
  },
});

export const markNotificationsRead = defineOperation({
  name: 'markNotificationsRead',
  summary: 'Mark your notifications as read',
  permission: 'view',
  input: z.strictObject({ ids: z.array(idSchema).max(1000).optional().describe('Absent means all') }),
  output: bellSchema.pick({ unreadCount: true }),
  // Reading is no change that the audit log should hold.
  async run({ ids }, { caller }) {
    await store().notification.updateMany({
      where: { userId: caller.id, read: false, eventId: ids && { in: ids } },
      data: { read: true },
    });
    return { unreadCount: await countUnread(caller.id) };
  },
});
