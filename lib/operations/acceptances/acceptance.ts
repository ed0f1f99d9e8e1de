import { z } from 'zod';
import { describeSubject } from '../../core/acceptances/entry';
import { acceptFindings } from '../../core/acceptances/findings';
import { type AcceptedCounts, totalAccepted } from '../../core/acceptances/marks';
import { withUses } from '../../core/acceptances/uses';
import type { AcceptanceView } from '../../core/acceptances/view';
import type { Role } from '../../core/access/roles';
import { entryIn, toAcceptance } from '../../store/acceptances';
import { type Acceptance, store, type Transaction } from '../../store/client';
import { type Editable, versionOf } from '../edits/editable';
import { found, idSchema } from '../inputs';
import { outcomeOf } from '../runs/run';
import { resultsOf } from '../suites/results';
import { latestRuns, latestSignoff } from './latest';
import { acceptanceMasking } from './masking';

export const acceptanceAddress = z.strictObject({ pipelineId: idSchema, id: idSchema });

export async function findAcceptance(
  { pipelineId, id }: z.infer<typeof acceptanceAddress>,
  client: Transaction = store(),
): Promise<Acceptance> {
  return found(await client.acceptance.findUnique({ where: { id, pipelineId } }), 'acceptance', id);
}

export function editableAcceptance(row: Acceptance): Editable {
  const { table, key, reason, until } = entryIn(row);
  return {
    key: row.id,
    fields: { reason, until },
    ...(key && table && { quoting: /^reason$/, tables: [table] }),
  };
}

/** A row that both an entity's run and a sign-off have seen is counted once. */
async function matchesOf(pipelineId: string, rows: Acceptance[]): Promise<AcceptedCounts> {
  const [runs, signoff] = [
    await latestRuns(pipelineId, { accepting: true }),
    await latestSignoff(pipelineId),
  ];
  const { findings = [], tables = [] } = signoff ? await resultsOf(store(), signoff) : {};
  const ofFindings = acceptFindings(
    findings,
    rows.map(toAcceptance),
    tables.map(({ table }) => table),
  );
  const totals = [
    totalAccepted(runs.filter(({ entityId }) => entityId !== null).map(outcomeOf)),
    totalAccepted(runs.filter(({ entityId }) => entityId === null).map(outcomeOf)),
    ofFindings,
  ];
  const most = (id: string): number =>
    Math.max(...totals.map(({ acceptanceMatches }) => acceptanceMatches[id] ?? 0));
  return { acceptedCount: 0, acceptanceMatches: Object.fromEntries(rows.map(({ id }) => [id, most(id)])) };
}

export async function acceptanceViews(
  pipelineId: string,
  rows: Acceptance[],
  role: Role,
): Promise<AcceptanceView[]> {
  if (rows.length === 0) return [];
  const masking = await acceptanceMasking(pipelineId, [role]);
  return withUses(rows, [await matchesOf(pipelineId, rows)]).map((row) => {
    const { id, acceptedBy, matched, state } = row;
    const entry = masking.shown(entryIn(row));
    return {
      ...{ id, pipelineId, ...entry, acceptedBy, matched, state },
      description: describeSubject(entry),
      acceptedAt: row.acceptedAt.toISOString(),
      tied: row.seen !== null,
      version: versionOf(editableAcceptance(row)),
    };
  });
}
