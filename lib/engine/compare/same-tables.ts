/** A table is read in many queries, and between two of them it may be emptied, or give its name to another. */
import type { Session } from '../../connectors/connector';
import { RowproofError } from '../../core/errors';
import type { Plan } from '../../core/plan/plan';
import { awaitBoth, type Both, sides } from '../../core/side';
import type { TableIdentity } from '../../core/table';
import type { Work } from './ledger';

function identify(plan: Plan, sessions: Both<Session>): Promise<Work['identities']> {
  return awaitBoth(async (side) => sessions[side].identify?.(plan.reads[side].table));
}

/** One slice is one query, and needs no such care. */
export async function withIdentities<Divided extends Pick<Work, 'slices'>>(
  plan: Plan,
  sessions: Both<Session>,
  divided: Divided,
): Promise<Divided & Pick<Work, 'identities'>> {
  return divided.slices.length > 1 ? { ...divided, identities: await identify(plan, sessions) } : divided;
}

/** Partitions come and go in a healthy table, so one part that is left is enough. */
function isAnother(before: TableIdentity | undefined, now: TableIdentity | undefined): boolean {
  if (!before?.marks.length || !now?.marks.length || before.origin !== now.origin) return false;
  const known = new Set(before.marks);
  return !now.marks.some((mark) => known.has(mark));
}

export async function requireSameTables(
  plan: Plan,
  sessions: Both<Session>,
  before: Work['identities'],
): Promise<void> {
  const now = before && (await identify(plan, sessions));
  const side = sides.find((one) => isAnother(before?.[one], now?.[one]));
  if (!side) return;
  throw new RowproofError(
    'TABLE_CHANGED',
    `The ${side} table "${plan.reads[side].table.label}" was truncated, rebuilt or replaced while it was being compared, so there is no verdict. Start a new run.`,
  );
}
