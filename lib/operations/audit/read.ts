import { z } from 'zod';
import { auditChoicesSchema, auditEventSchema, type AuditEventView } from '../../core/audit';
import { countOf } from '../../core/wording';
import { type AuditEvent, type Prisma, store } from '../../store/client';
import { storedChanges } from '../edits/stale';
import { idSchema, pageOf, paging, withoutNul } from '../inputs';
import { readPage } from '../listing';
import { defineOperation } from '../operation';
import { viewOf } from '../view';

const words = z.string().trim().max(320).check(withoutNul);

const error = 'must be a date such as 2026-03-01, or a time such as 2026-03-01T10:15:00Z';
const instant = z.union([z.iso.date({ error }), z.iso.datetime({ offset: true, error })], { error });

function toEventView(event: AuditEvent): AuditEventView {
  const more = event.repeats > 0 ? `. ${countOf(event.repeats, 'more failure')} followed` : '';
  return viewOf(auditEventSchema, { ...event, summary: event.summary + more, changes: storedChanges(event) });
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
  async run({ actor, action, subjectId, search, since, before, ...page }) {
    const contains = search?.replace(/[\\%_]/g, '\\$&');
    const where: Prisma.AuditEventWhereInput = {
      actor: actor?.toLowerCase(),
      action,
      subjectId,
      at: { gte: since && new Date(since), lt: before && new Date(before) },
      OR: search ? [{ summary: { contains, mode: 'insensitive' } }, { subjectId: search }] : undefined,
    };
    return readPage(
      store().auditEvent,
      { where, orderBy: [{ at: 'desc' }, { id: 'asc' }] },
      page,
      toEventView,
    );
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
