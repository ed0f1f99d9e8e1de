import { z } from 'zod';
import { type Acceptance, type Entry, subjectFields } from '../core/acceptances/entry';
import type { Transaction } from './client';
import { documentIn } from './documents';
import type { Acceptance as Row } from './generated/client';

export const subjectOf = documentIn('Acceptance', 'subject', z.strictObject(subjectFields));
const seenOf = documentIn('Acceptance', 'seen', z.array(z.string()).nullable());

export function entryIn(row: Pick<Row, 'id' | 'subject' | 'reason' | 'until'>): Entry {
  return { ...subjectOf(row), reason: row.reason, until: row.until };
}

export function toAcceptance(row: Row): Acceptance {
  return { id: row.id, ...entryIn(row), seen: seenOf(row) ?? undefined };
}

export function acceptanceRows(client: Transaction, pipelineId: string | null): Promise<Row[]> {
  return client.acceptance.findMany({
    where: { pipelineId: pipelineId ?? '' },
    orderBy: [{ acceptedAt: 'asc' }, { id: 'asc' }],
  });
}

/** All of a pipeline's. Those that have expired cover nothing, and are there to be reported. */
export async function acceptancesOf(client: Transaction, pipelineId: string | null): Promise<Acceptance[]> {
  return (await acceptanceRows(client, pipelineId)).map(toAcceptance);
}

/** Ties the acceptance of each of these rows to the values that were seen, unless it is tied already. */
export async function tieRows(client: Transaction, sightings: Map<string, string[]>): Promise<void> {
  if (sightings.size === 0) return;
  const prints = [...sightings.values()].map((seen) => JSON.stringify(seen));
  await client.$executeRaw`
    UPDATE "Acceptance" a SET seen = r.seen FROM unnest(${[...sightings.keys()]}::text[], ${prints}::text[]) AS r(id, seen)
    WHERE a.id = r.id AND a.seen IS NULL`;
}
