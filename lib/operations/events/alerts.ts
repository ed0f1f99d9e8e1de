/** An alert stands until a clean result ends it. While it says the same, nobody is told twice by mail or the bell. */
import { createHash } from 'node:crypto';
import type { Transaction } from '../../store/client';
import { type NewEvent, raiseEvent } from './raise';

export interface Subject {
  /** An entity, a workflow, a schedule or an app. */
  topic: string;
  /** The part of it that was looked at; left out for the whole. */
  part?: unknown;
}

const WHOLE = '';

function digest(value: unknown): string {
  return value === undefined ? WHOLE : createHash('sha256').update(JSON.stringify(value)).digest('base64url');
}

/** `says` is the event without what changes from run to run, such as ids, times and the rows read. */
export async function raiseAlert(
  transaction: Transaction,
  event: NewEvent,
  { topic, part }: Subject,
  { says, differs = false }: { says: unknown; differs?: boolean },
): Promise<void> {
  const [key, gist] = [{ topic, part: digest(part) }, digest([event.type, says])];
  const last = await transaction.alert.findUnique({ where: { topic_part: key } });
  const repeats = last?.gist === gist ? last.eventId : undefined;
  const id = await raiseEvent(transaction, { ...event, repeats });
  // A failure says nothing of the differences that were found before it.
  const data = { gist, eventId: repeats ?? id, differs: differs || (last?.differs ?? false) };
  await transaction.alert.upsert({ where: { topic_part: key }, create: { ...key, ...data }, update: data });
}

/** Ends the alerts about a part, or all of them for the whole. Resolves to whether one was of differences. */
export async function endAlerts(transaction: Transaction, { topic, part }: Subject): Promise<boolean> {
  const ended = await transaction.$queryRaw<{ differs: boolean }[]>`
    DELETE FROM "Alert" WHERE topic = ${topic} AND ${digest(part)} IN (part, ${WHOLE}) RETURNING differs`;
  return ended.some(({ differs }) => differs);
}

export async function endAlertsExcept(
  transaction: Transaction,
  topic: string,
  parts: unknown[],
): Promise<void> {
  await transaction.alert.deleteMany({ where: { topic, part: { notIn: parts.map(digest) } } });
}

/** After a repair, the same differences are news again. */
export async function rearmAlerts(transaction: Transaction, topic: string): Promise<void> {
  await transaction.alert.updateMany({ where: { topic }, data: { gist: '' } });
}

/** Raises the event of a clean result, and after differences also `recovered`. */
export async function raiseClean(transaction: Transaction, event: NewEvent, subject: Subject): Promise<void> {
  await raiseEvent(transaction, event);
  if (await endAlerts(transaction, subject))
    await raiseEvent(transaction, {
      ...event,
      type: 'rowproof.validation.recovered',
      title: `Recovered: ${event.title}`,
    });
}
