import { type ErrorCode, statusOf, type Failure, type RowproofError } from '../../core/errors';
import { inWords } from '../../core/plain/fields';
import { quoteAll } from '../../core/wording';
import type { Transaction } from '../../store/client';
import { idSchema } from '../inputs';
import { holdsIds, namesOf } from './names';
import { record } from './record';

/** An operation is named by its verb, and these verbs change nothing. */
const READS = /^(?:get|list|count|describe|discover|export|generate|preview|query|trace|testConnection)/;

/** Nobody was kept from anything: the work is under way already, or was called off. */
const NO_REFUSALS: ErrorCode[] = ['RUN_ALREADY_ACTIVE', 'CANCELLED'];

const LONGEST_REASON = 1000;

export function writes(action: string): boolean {
  return !READS.test(action);
}

/** Whether a role, a policy, a version or a safety guard stood in the way, as opposed to bad input or a fault. */
export function isRefusal({ code, audited }: Pick<RowproofError, 'code' | 'audited'>): boolean {
  return audited ?? ([403, 409].includes(statusOf(code)) && !NO_REFUSALS.includes(code));
}

/** `input` is unchecked, since the role is checked first. Only those of its ids that name something are kept. */
export async function recordRefusal(
  client: Transaction,
  { actor, action, input }: { actor: string; action: string; input: unknown },
  { message, stale }: Failure,
): Promise<void> {
  const ids = Object.entries(input ?? {})
    .filter(([field]) => holdsIds(field))
    .sort(([a], [b]) => Number(b === 'id') - Number(a === 'id'))
    .flatMap(([, id]) => idSchema.safeParse(id).data ?? [])
    .slice(0, 5);
  const names = await namesOf(client, ids);
  const named = quoteAll([...new Set(ids.flatMap((id) => names.get(id) ?? []))]);
  // The message about a stale cell quotes it.
  const reason = stale
    ? `The version was stale: ${stale.changes[0]?.by ?? 'somebody'} had changed it since.`
    : message.slice(0, LONGEST_REASON);
  await record(client, {
    actor,
    action: 'refuseWrite',
    subjectId: ids.find((id) => names.has(id)),
    summary: `Was refused: ${inWords(action)}${named && ` (${named})`}. ${reason}`,
  });
}
