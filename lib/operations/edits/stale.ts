import { changesSchema } from '../../core/audit';
import { RowproofError } from '../../core/errors';
import type { Transaction } from '../../store/client';
import { documentIn } from '../../store/documents';

const MOST_CHANGES = 10;

export const storedChanges = documentIn('AuditEvent', 'changes', changesSchema);

/**
 * The refusal of a save over a change that its editor has not seen. The audit log knows who made that.
 * `sentence` is given who did and when, such as "by a@example.com at 2026-03-01 10:15:00 UTC".
 */
export async function staleSave(
  client: Transaction,
  { key, version, seen }: { key: string; version: string; seen?: string },
  sentence = (byWhom: string) =>
    `This was changed ${byWhom}, after you read it. Nothing was saved. Read it again, and then repeat your change.`,
): Promise<RowproofError> {
  const entries = await client.auditEvent.findMany({
    where: { edited: { has: key } },
    orderBy: { at: 'desc' },
    take: MOST_CHANGES,
  });
  const first = entries.findIndex(({ replaced }) => replaced === seen);
  const changes = entries.slice(0, Math.max(first, 0) + 1).map((entry) => ({
    by: entry.actor,
    at: entry.at.toISOString(),
    // An entry lists the fields of its own subject, which comes first.
    fields: entry.edited[0] === key ? storedChanges(entry).map(({ field }) => field) : [],
  }));
  const byWhom = changes.map(({ by, at }) => `by ${by} at ${at.slice(0, 19).replace('T', ' ')} UTC`);
  const error = new RowproofError('CONFLICT', sentence(byWhom.join(' and ') || 'by somebody'));
  return Object.assign(error, { stale: { version, changes } });
}
