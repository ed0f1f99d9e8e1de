import type { User } from '../../store/client';
import { perProcess } from '../../store/per-process';
import { matchesPassword } from '../../store/secrets';
import { type Counter, countFailure, forgetFailures, refuseIfSpent } from './attempts';

const lines = (perProcess<Map<string, Promise<unknown>>>('password-checks').value ??= new Map());

/** Runs `work` once everything earlier in the same line has ended. */
function inTurn<T>(line: string, work: () => Promise<T>): Promise<T> {
  const turn = (lines.get(line) ?? Promise.resolve()).then(work, work).finally(() => {
    if (lines.get(line) === turn) lines.delete(line);
  }) as Promise<T>;
  lines.set(line, turn);
  return turn;
}

/**
 * Whether this is the password of a user who may sign in. A failure counts on every counter, and a success
 * clears the first. Attempts from one address take turns, so that a burst is refused before it is hashed.
 */
export function checkPassword(
  user: User | null,
  password: string,
  counters: [Counter, ...Counter[]],
): Promise<boolean> {
  const [own] = counters;
  return inTurn(own.address || own.account, async () => {
    await refuseIfSpent(counters);
    if (!(await matchesPassword(password, user?.passwordHash ?? undefined)) || user?.disabled) {
      await countFailure(counters);
      return false;
    }
    // Guesses from elsewhere may have used up the limit meanwhile.
    await refuseIfSpent(counters);
    await forgetFailures(own);
    return true;
  });
}
