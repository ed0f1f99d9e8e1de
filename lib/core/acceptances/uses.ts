import type { Notice } from '../run/notice';
import { countOf } from '../wording';
import { type Acceptance, holds } from './entry';
import { type AcceptedCounts, totalAccepted } from './marks';

export const useStates = ['IN_USE', 'UNUSED', 'EXPIRED'] as const;
export type Use = { matched: number; state: (typeof useStates)[number] };

/** Each entry with the number of things that it covers. `parts` are runs' outcomes, and what `acceptFindings` gave. */
export function withUses<T extends Pick<Acceptance, 'id' | 'until'>>(
  entries: readonly T[],
  parts: Iterable<AcceptedCounts>,
): (T & Use)[] {
  const { acceptanceMatches } = totalAccepted(parts);
  return entries.map((entry) => {
    const matched = acceptanceMatches[entry.id] ?? 0;
    return { ...entry, matched, state: !holds(entry) ? 'EXPIRED' : matched > 0 ? 'IN_USE' : 'UNUSED' };
  });
}

/** Whether an acceptance that a run used has been withdrawn, or has expired. */
export function hasLapsed(
  { acceptanceMatches }: AcceptedCounts,
  entries: readonly Pick<Acceptance, 'id' | 'until'>[],
): boolean {
  return Object.keys(acceptanceMatches).some(
    (used) => !entries.some((entry) => entry.id === used && holds(entry)),
  );
}

/** Of the entries that name a run's table. It quotes none, since a key may be masked. */
export function idleNotices(entries: Acceptance[], counts: AcceptedCounts): Notice[] {
  const uses = withUses(
    entries.filter(({ table, kind }) => table && !kind),
    [counts],
  );
  const endings = {
    UNUSED: ['matched nothing in this run', 'matched nothing in this run'],
    EXPIRED: ['has expired', 'have expired'],
  };
  return Object.entries(endings).flatMap(([state, [one, many]]) => {
    const count = uses.filter((use) => use.state === state).length;
    const detail = `${countOf(count, 'acceptance')} of this table ${count === 1 ? one : many}.`;
    return count > 0 ? { code: 'ACCEPTANCE_IDLE', detail } : [];
  });
}
