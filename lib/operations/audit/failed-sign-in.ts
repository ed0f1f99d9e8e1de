import { lockName, type Transaction } from '../../store/client';
import { type Entry, record } from './record';

const ENTRIES_A_DAY = 20;
const DAY_MS = 86_400_000;

/**
 * Anyone can fail to sign in, and the log is never pruned. So each user gets only so many entries a day, as do all
 * strangers together, and the last of them counts the failures that follow.
 */
export async function recordFailedSignIn(transaction: Transaction, entry: Entry): Promise<void> {
  const { action, subjectId = null } = entry;
  await lockName(transaction, `${action} ${subjectId}`);
  const today = await transaction.auditEvent.findMany({
    where: { action, subjectId, at: { gt: new Date(Date.now() - DAY_MS) } },
    orderBy: { at: 'desc' },
    select: { id: true },
  });
  const [last] = today;
  if (!last || today.length < ENTRIES_A_DAY) return record(transaction, entry);
  await transaction.auditEvent.update({ where: last, data: { repeats: { increment: 1 } } });
}
