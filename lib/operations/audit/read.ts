import { z } from 'zod';
import { auditChoicesSchema, auditEventSchema, type AuditEventView } from '../../core/audit';
import { countOf } from '../../core/wording';
import { type AuditEvent, type Prisma, store } from '../../store/client';
import { storedChanges } from '../edits/stale';
import { idSchema, pageOf, paging } from '../inputs';
import { defineOperation } from '../operation';

const words = z
  .string()
  .trim()
  .max(320)
  .regex(/^[^\0]*$/, 'must not contain a NUL character');

const error = 'must be a date such as 2026-03-01, or a time such as 2026-03-01T10:15:00Z';
const instant = z.union([z.iso.date({ error }), z.iso.datetime({ offset: true, error })], { error });

function toEventView({
  id,
  at,
  actor,
  action,
  subjectId,
  summary,
  changes,
  repeats,
}: AuditEvent): AuditEventView {
  return {
    id,
    at: at.toISOString(),
    actor,
    action,
    subjectId,
    summary: repeats > 0 ? `${summary}. ${countOf(repeats, 'more failure')} followed` : summary,
    changes: storedChanges({ id, changes }),
  };
}

export const listAuditEvents = defineOperation({
  name: 'listAuditEvents',
  summary: 'Read who started, reconciled, undid or changed what, newest first',
  permission: 'administer',
  input: z.strictObject({
    actor: words.optional(),
    action: words.optional(),
    subjectId: idSchema.optional(),
    search: words.optional().describe('Text in the summary, in any case, or the id of the subject'),
    since: instant.optional().describe('At or after this; a date alone is its start in UTC'),
    before: instant.optional(),
    ...paging,
  }),
  output: pageOf(auditEventSchema),
  async run({ actor, action, subjectId, search, since, before, limit, offset }) {
    const contains = search?.replace(/[\\%_]/g, '\\$&');
    const where: Prisma.AuditEventWhereInput = {
      actor: actor?.toLowerCase(),
      action,
      subjectId,
      at: { gte: since && new Date(since), lt: before && new Date(before) },
      OR: search ? [{ summary: { contains, mode: 'insensitive' } }, { subjectId: search }] : undefined,
    };
    const events = await store().auditEvent.findMany({
      where,
      orderBy: [{ at: 'desc' }, { id: 'asc' }],
      take: limit,
      skip: offset,
    });
    return {
      items: events.map(toEventView),
      total: await store().auditEvent.count({ where }),
    };
  },
});

export const listAuditChoices = defineOperation({
  name: 'listAuditChoices',
  summary: 'List the users and the actions that the audit log holds',
  permission: 'administer',
  input: z.strictObject({}),
  output: auditChoicesSchema,
  async run() {
    const actors = await store().auditEvent.groupBy({ by: ['actor'], orderBy: { actor: 'asc' } });
    const actions = await store().auditEvent.groupBy({ by: ['action'], orderBy: { action: 'asc' } });
    return { actors: actors.map(({ actor }) => actor), actions: actions.map(({ action }) => action) };
  },
});
