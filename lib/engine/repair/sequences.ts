/** An insert with its own key does not advance a sequence, so the application's next insert could collide. */
import type { Session, WritableSession } from '../../connectors/connector';
import { isRowproofError } from '../../core/errors';
import type { Fix } from '../../core/reconcile/decide-fix';
import type { Notice } from '../../core/run/notice';
import type { Sequence } from '../../core/structure/inventory';
import type { TableName } from '../../core/table';
import type { TableResult } from './journal';

export interface Counted {
  table: TableName;
  advances: boolean;
  /** For a dry run: by column, the highest number that it would write. */
  coming?: Map<string, bigint>;
  result: TableResult;
}

export function noteHighest(highest: Map<string, bigint>, fixes: readonly Fix[]): void {
  for (const { values } of fixes) {
    for (const [{ name }, value] of values) {
      if ((value.type !== 'Integer' && value.type !== 'Decimal') || !/^\d+$/.test(value.value)) continue;
      if (BigInt(value.value) > (highest.get(name) ?? -1n)) highest.set(name, BigInt(value.value));
    }
  }
}

/** The value that the sequence must pass, if it has not. */
function valueToPass(
  { behind, last, next, falls }: Sequence,
  coming: bigint | undefined,
): string | undefined {
  const reaches = (bound: string | null): boolean =>
    coming !== undefined && (bound === null || coming >= BigInt(bound.replace(/\..*/, '')));
  if (!falls && reaches(last) && reaches(next)) return String(coming);
  return behind ? (last ?? undefined) : undefined;
}

function stillBehind(sequence: Sequence, value: string, why?: string): Notice {
  const { name, column, doubt } = sequence;
  const state = `The target's sequence ${name} ${doubt ? 'may be' : 'is'} behind its table, so a later insert could collide.`;
  const remedy = `To advance it: ${sequence.advanceSql(value)}`;
  return { code: 'SEQUENCE_BEHIND', column, detail: [state, doubt, why, remedy].filter(Boolean).join(' ') };
}

/** With no `session`, it only says what it would do. */
async function advance(
  sequence: Sequence,
  value: string,
  reader: Session,
  session: WritableSession | undefined,
): Promise<Notice> {
  const { name, column } = sequence;
  const sql = sequence.advanceSql(value);
  if ((await reader.writer?.mayAdvance?.(sequence)) === false)
    return stillBehind(sequence, value, 'The account needs UPDATE on it.');
  try {
    await session?.writer.advance?.(sql);
  } catch (error) {
    if (!isRowproofError(error) || error.code !== 'QUERY_FAILED') throw error;
    return stillBehind(sequence, value, `It was not advanced (${error.message}).`);
  }
  const detail = `The target's sequence ${name} ${session ? 'was' : 'would be'} advanced past the values of "${column}". Undo leaves it there.`;
  return { code: 'SEQUENCE_ADVANCED', column, detail };
}

/** Advances the tables' sequences that are behind, or warns of them, and says so in their results. A dry run has no `writeTarget`. */
export async function tendSequences(
  reader: Session,
  counted: Counted[],
  writeTarget: (() => Promise<WritableSession>) | undefined,
): Promise<void> {
  if (counted.length === 0) return;
  const nameOf = ({ schema, name }: TableName): string => JSON.stringify([schema, name]);
  const byName = new Map(counted.map((one) => [nameOf(one.table), one]));
  for (const sequence of (await reader.structure?.sequences?.(counted.map(({ table }) => table))) ?? []) {
    const { advances, coming, result } = byName.get(nameOf(sequence.table)) ?? {};
    const value = valueToPass(sequence, coming?.get(sequence.column));
    if (!result || value === undefined) continue;
    const notice = advances
      ? await advance(sequence, value, reader, await writeTarget?.())
      : stillBehind(sequence, value);
    result.notices.push(notice);
    if (!writeTarget && notice.code === 'SEQUENCE_ADVANCED') result.sql.push(sequence.advanceSql(value));
  }
}
