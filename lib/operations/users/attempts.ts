/** Failed attempts are counted in the store, so that every site on it sees the same counts. */
import { TooManyAttempts } from '../../core/errors';
import { store, type Transaction } from '../../store/client';
import { log } from '../../store/log';
import { hashToken } from '../../store/secrets';

/** A count starts at its first failure, and is forgotten `seconds` later. */
export const attemptLimits = {
  accountAtAddress: { failures: 10, seconds: 600, what: 'failed sign-ins' },
  account: { failures: 100, seconds: 600, what: 'failed sign-ins' },
  address: { failures: 100, seconds: 600, what: 'failed sign-ins' },
  knownBrowser: { failures: 10, seconds: 600, what: 'failed sign-ins' },
  currentPassword: { failures: 10, seconds: 600, what: 'wrong passwords' },
  token: { failures: 30, seconds: 60, what: 'wrong tokens' },
};

export interface Counter {
  kind: keyof typeof attemptLimits;
  account: string;
  address: string;
}

/** The email is hashed, because people type passwords into that field too. */
export function counter(
  kind: Counter['kind'],
  { email, address = '' }: { email?: string; address?: string },
): Counter {
  return { kind, account: email === undefined ? '' : hashToken(email), address };
}

/** Refuses while any of the counters is at its limit. */
export async function refuseIfSpent(counters: Counter[]): Promise<void> {
  for (const { kind, account, address } of counters) {
    const { failures, what } = attemptLimits[kind];
    const [spent] = await store().$queryRaw<{ seconds: number }[]>`
      SELECT ceil(extract(epoch FROM "endsAt" - now()))::int AS seconds FROM "FailedAttempts"
      WHERE account = ${account} AND address = ${address} AND kind = ${kind}
        AND count >= ${failures} AND "endsAt" > now()`;
    if (spent) throw new TooManyAttempts(what, spent.seconds);
  }
}

/** Counts a failure, unless it is refused as one too many. */
export async function countFailure(counters: Counter[]): Promise<void> {
  await refuseIfSpent(counters);
  await store().$executeRaw`
    DELETE FROM "FailedAttempts" WHERE ctid = ANY (ARRAY(
      SELECT ctid FROM "FailedAttempts" WHERE "endsAt" <= now() FOR UPDATE SKIP LOCKED))`;
  for (const { kind, account, address } of counters) {
    const { failures, seconds, what } = attemptLimits[kind];
    const [counted] = await store().$queryRaw<{ count: number; left: number }[]>`
      INSERT INTO "FailedAttempts" AS known (kind, account, address, count, "endsAt")
      VALUES (${kind}, ${account}, ${address}, 1, now() + make_interval(secs => ${seconds}))
      ON CONFLICT (account, address, kind) DO UPDATE SET count = known.count + 1
      RETURNING count, greatest(1, ceil(extract(epoch FROM "endsAt" - now())))::int AS left`;
    if (counted?.count === failures) log.warn({ limit: kind, address }, `Too many ${what}`);
    if (counted && counted.count > failures) throw new TooManyAttempts(what, counted.left);
  }
}

/** A token is looked up before this is called, so a flood of wrong ones never keeps a right one out. */
export function countWrongToken(address: string): Promise<void> {
  return countFailure([counter('token', { address })]);
}

export async function forgetFailures(where: Counter): Promise<void> {
  await store().failedAttempts.deleteMany({ where });
}

/** Attempts at an account that could not sign in must not shut it out once it can. */
export async function forgetAccountFailures(transaction: Transaction, email: string): Promise<void> {
  await transaction.failedAttempts.deleteMany({ where: { account: hashToken(email) } });
}

/** Ends every sign-in of a user and forgets their failed ones, as is due when their password is replaced. */
export async function resetSignIns(transaction: Transaction, userId: string): Promise<void> {
  const { email } = await transaction.user.update({
    where: { id: userId },
    data: { signInVersion: { increment: 1 } },
  });
  await forgetAccountFailures(transaction, email);
}
