import { z } from 'zod';
import type { Severity } from '../../core/events/catalog';
import { messageInWords } from '../../core/events/in-words';
import { bellSchema } from '../../core/events/views';
import { store } from '../../store/client';
import { tellerFor, toldEvent } from '../events/told';
import { idSchema, paging } from '../inputs';
import { defineOperation } from '../operation';

function countUnread(userId: string): Promise<number> {
  return store().notification.count({ where: { userId, read: false } });
}

export const listNotifications = defineOperation({
  name: 'listNotifications',
  summary: 'List what your bell has collected, newest first',
  permission: 'view',
  input: z.strictObject(paging),
  output: bellSchema,
  async run({ limit, offset }, { caller }) {
    const where = { userId: caller.id };
    const rows = await store().notification.findMany({
      where,
      include: { event: true },
      orderBy: { event: { position: 'desc' } },
      take: limit,
      skip: offset,
    });
    const tell = await tellerFor(caller.role);
    const told = rows.map(({ read, event }) => ({ ...toldEvent(event, tell), read }));
    return {
      items: told.map(({ read, id, type, severity, title, message, data, link, createdAt }) => ({
        id,
        type,
        severity: severity as Severity,
        title,
        message: messageInWords(message, JSON.parse(data) as Record<string, unknown>),
        link,
        read,
        createdAt: createdAt.toISOString(),
      })),
      total: await store().notification.count({ where }),
      unreadCount: await countUnread(caller.id),
    };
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
