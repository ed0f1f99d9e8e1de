import { z } from 'zod';
import { describeSubject } from '../../core/acceptances/entry';
import { type AcceptedCounts, totalAccepted } from '../../core/acceptances/marks';
import { withUses } from '../../core/acceptances/uses';
import type { AcceptanceView } from '../../core/acceptances/view';
import type { Role } from '../../core/access/roles';
import { subjectOf } from '../../store/acceptances';
import { type Acceptance, store, type Transaction } from '../../store/client';
import { type Editable, versionOf } from '../edits/editable';
import { found, idSchema } from '../inputs';
import { outcomeOf } from '../runs/run';
import { latestRuns } from './latest';
import { acceptanceMasking } from './masking';

export const acceptanceAddress = z.strictObject({ pipelineId: idSchema, id: idSchema });

export async function findAcceptance(
  { pipelineId, id }: z.infer<typeof acceptanceAddress>,
  client: Transaction = store(),
): Promise<Acceptance> {
  return found(await client.acceptance.findUnique({ where: { id, pipelineId } }), 'acceptance', id);
}

export function editableAcceptance({ id, reason, until }: Acceptance): Editable {
  return { key: id, fields: { reason, until } };
}

/** Rows of one pipeline as these roles may all see them. `parts` are the outcomes and findings that they are counted in. */
export async function viewsOf(
  rows: Acceptance[],
  roles: readonly Role[],
  parts: AcceptedCounts[],
): Promise<AcceptanceView[]> {
  const masking = rows[0] && (await acceptanceMasking(rows[0].pipelineId, roles));
  return withUses(rows, parts).map(({ subject, seen, ...row }) => {
    const stored = subjectOf({ id: row.id, subject });
    const shown = masking?.shown(stored) ?? stored;
    return {
      ...row,
      ...shown,
      description: describeSubject(shown),
      acceptedAt: row.acceptedAt.toISOString(),
      tied: seen !== null,
      version: versionOf(editableAcceptance({ ...row, subject, seen })),
    };
  });
}

/** A row that both an entity's run and a sign-off have seen is counted once. */
export async function presentViews(
  pipelineId: string,
  rows: Acceptance[],
  role: Role,
): Promise<AcceptanceView[]> {
  const runs = rows.length > 0 ? await latestRuns(pipelineId) : [];
  const [ofEntities, ofSignoff] = [true, false].map(
    (own) =>
      totalAccepted(runs.filter(({ entityId }) => (entityId !== null) === own).map(outcomeOf))
        .acceptanceMatches,
  );
  const most = rows.map(({ id }) => [id, Math.max(ofEntities?.[id] ?? 0, ofSignoff?.[id] ?? 0)] as const);
  return viewsOf(rows, [role], [{ acceptedCount: 0, acceptanceMatches: Object.fromEntries(most) }]);
}
