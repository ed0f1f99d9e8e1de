/** An accepted difference stays whole, and carries a mark for each acceptance that covers it or one of its cells. */
import { z } from 'zod';
import type { Difference } from '../run/difference';

export interface Mark {
  /** The acceptance's id. */
  by: string;
  /** Absent when it covers the whole difference. */
  column?: string;
  /** For the acceptance of a row: the print of the values that it covers. */
  seen?: string;
}

export function covers(marks: readonly Mark[] | undefined, column?: string): boolean {
  return marks?.some((mark) => mark.column === undefined || mark.column === column) ?? false;
}

/** Whether nothing of it is left open. */
export function isAccepted({ accepted, columnDiffs }: Difference): boolean {
  if (!accepted) return false;
  return covers(accepted) || (columnDiffs.length > 0 && columnDiffs.every((d) => covers(accepted, d.column)));
}

export function isOpen({ difference }: { difference: Difference }): boolean {
  return !isAccepted(difference);
}

/** A repair reads only the locator, so that has the marks too. */
export function withMarks(difference: Difference, marks: Mark[]): Difference {
  if (marks.length === 0 && !difference.accepted) return difference;
  const accepted = marks.length > 0 ? marks : undefined;
  return { ...difference, accepted, locator: difference.locator && { ...difference.locator, accepted } };
}

/** As lists show it: an open difference without its accepted cells. */
export function asListed(difference: Difference): Difference {
  const { accepted, columnDiffs } = difference;
  if (!accepted || isAccepted(difference)) return difference;
  return { ...difference, columnDiffs: columnDiffs.filter(({ column }) => !covers(accepted, column)) };
}

export const acceptedCountsSchema = z.object({
  acceptedCount: z
    .number()
    .describe('Differences that are accepted, whole or in some cells. The other counters count what is open'),
  acceptanceMatches: z
    .record(z.string(), z.number())
    .describe('By the id of an acceptance, how many it covers'),
});
export type AcceptedCounts = z.infer<typeof acceptedCountsSchema>;

export function noneAccepted(): AcceptedCounts {
  return { acceptedCount: 0, acceptanceMatches: {} };
}

export function countMarks(counts: AcceptedCounts, marks: readonly Mark[] | undefined): void {
  if (!marks?.length) return;
  counts.acceptedCount++;
  for (const id of new Set(marks.map(({ by }) => by)))
    counts.acceptanceMatches[id] = (counts.acceptanceMatches[id] ?? 0) + 1;
}

export function totalAccepted(parts: Iterable<AcceptedCounts>): AcceptedCounts {
  const total = noneAccepted();
  for (const { acceptedCount, acceptanceMatches } of parts) {
    total.acceptedCount += acceptedCount;
    for (const [id, count] of Object.entries(acceptanceMatches))
      total.acceptanceMatches[id] = (total.acceptanceMatches[id] ?? 0) + count;
  }
  return total;
}
