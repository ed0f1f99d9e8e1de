import { RowError } from '../row-error';

/** Makes the writes without waiting for any lock, takes them back, and throws what refused them. */
type Rehearsal<T> = (writes: T[]) => Promise<void>;

async function faultOf<T>(rehearse: Rehearsal<T>, writes: T[]): Promise<RowError['fault'] | undefined> {
  try {
    await rehearse(writes);
    return undefined;
  } catch (error) {
    if (error instanceof RowError) return error.fault;
    throw error;
  }
}

/**
 * Those of the writes that need a lock which another session holds. It tries groups, and then each write of a group
 * that failed. Halving would meet each lock many times, and on some servers each meeting takes a moment.
 */
export async function findLocked<T>(writes: readonly T[], rehearse: Rehearsal<T>): Promise<Set<T>> {
  const locked = new Set<T>();
  const isLocked = async (some: T[]): Promise<boolean> => (await faultOf(rehearse, some)) === 'locked';
  const size = Math.ceil(Math.sqrt(writes.length));
  let inRange = false;
  for (let start = 0; start < writes.length; start += size) {
    const group = writes.slice(start, start + size);
    // After a group that was wholly locked, a range of keys may be. The two ends of the next then speak for it.
    inRange &&= (await isLocked(group.slice(0, 1))) && (await isLocked(group.slice(-1)));
    // Any other fault may hide a lock behind it.
    if (!inRange && !(await faultOf(rehearse, group))) continue;
    for (const write of group) if (inRange || (await isLocked([write]))) locked.add(write);
    inRange = group.every((write) => locked.has(write));
  }
  return locked;
}
