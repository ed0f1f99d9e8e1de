import type { Reader, WritableSession } from '../../connectors/connector';
import { at } from '../../core/at';
import type { TableRead } from '../../core/plan/plan';
import type { Fix } from '../../core/reconcile/decide-fix';
import { type Row, sameRow } from '../../core/values/value';
import { keyAfter, keyBefore, KeySearch } from './fix-keys';
import type { Refused } from './target-writer';

const CHANGED = 'The target row changed while it was being written.';

export function lockedOut<F>(fix: F): Refused<F> {
  const reason = 'Target: the row is locked. Another session holds a lock that this row needs.';
  return { fix, landed: false, reason, retry: true, locked: true };
}

function isAsRead({ before }: Fix, rows: readonly Row[]): boolean {
  return before ? rows.length === 1 && sameRow(at(rows, 0), before) : rows.length === 0;
}

export function searchFor(read: TableRead, fixes: Fix[], keyOf = keyBefore): KeySearch {
  const keys = fixes.map((fix) => (fix.before ? keyOf : keyAfter)(read, fix));
  return new KeySearch(read, keys);
}

/**
 * Locks the fixes' rows without waiting. It refuses those that someone else has locked, and those that are no longer
 * as they were read. With no `search` of all their keys, those of inserts are only read.
 */
export async function lockRows<F extends Fix>(
  session: WritableSession,
  read: TableRead,
  fixes: F[],
  search: KeySearch | undefined,
): Promise<Refused<F>[]> {
  const amissOf = async (some: F[], finder: Pick<Reader, 'lookup'>): Promise<F[]> => {
    const found = some.length === 0 ? [] : await (search ?? searchFor(read, some)).rows(finder);
    return some.filter((fix, index) => !isAsRead(fix, at(found, index)));
  };
  const amiss = [
    ...(await amissOf(search ? fixes : fixes.filter(({ before }) => before), session.writer)),
    ...(await amissOf(search ? [] : fixes.filter(({ before }) => !before), session)),
  ];
  if (amiss.length === 0) return [];
  // A row that is still as it was read can only have been passed over for its lock.
  const seen = await searchFor(read, amiss).rows(session);
  return amiss.map((fix, index) =>
    isAsRead(fix, at(seen, index)) ? lockedOut(fix) : { fix, landed: false, reason: CHANGED, retry: true },
  );
}

/** Refuses the inserts whose keys another session has inserted and not committed, where that can be seen without a lock. */
export async function insertedElsewhere<F extends Fix>(
  session: WritableSession,
  read: TableRead,
  fixes: F[],
): Promise<Refused<F>[]> {
  const inserts = fixes.filter(({ before }) => !before);
  if (!session.writer.peek || inserts.length === 0) return [];
  const peeked = await session.writer.peek(() => searchFor(read, inserts).rows(session));
  const taken = inserts.filter((_, index) => at(peeked, index).length > 0);
  const committed = taken.length === 0 ? [] : await searchFor(read, taken).rows(session);
  return taken.filter((_, index) => at(committed, index).length === 0).map(lockedOut);
}
