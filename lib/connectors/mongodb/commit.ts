/** Writes staged documents, each only if the server still holds just the document that was read. */
import type { Document } from 'mongodb';
import { at } from '../../core/at';
import { RowproofError } from '../../core/errors';
import type { TableEntry } from '../../core/table';
import { PartlyCommitted, RowError } from '../row-error';
import { findLocked } from '../shared/find-locked';
import { exactTree, MOST_BYTES } from './edit';
import { bytesOf, type Tree } from './elements';
import { BY_BYTES, findAll } from './find';
import type { Link } from './link';
import { awaitWriteConcern, isTimedOut, rehearse, WAIT_MS } from './locks';
import { ID } from './paths';

const DUPLICATE_KEY = 11_000;
const FAILED_VALIDATION = 121;
/** Refusals that are about one document: a bad value, name, `_id`, size or depth, or one that an index cannot take. */
const ABOUT_DOCUMENT = [
  2, 15, 52, 53, 55, 56, 57, 61, 66, 171, 10_334, 16_755, 16_766, 17_280, 17_419, 17_420,
];
const BYTES_PER_COMMAND = 4 << 20;
/** The links that have had to wait. They look for locks before they write. */
const wary = new WeakSet<Link>();

/** One document in the place of another. An insert has none before it, and a delete none after. */
export interface Swap {
  before?: Tree;
  after?: Tree;
  size: number;
}

interface Reply {
  n: number;
  writeErrors?: { index: number; code: number; errmsg: string; errInfo?: Document }[];
}

export function swapOf(label: string, before: Buffer | undefined, after: Buffer | undefined): Swap {
  const size = (before?.length ?? 0) + (after?.length ?? 0);
  if (size > MOST_BYTES)
    throw new RowError(
      'row',
      `${label}: a document of over ${MOST_BYTES >> 21} MB is not updated, because its guard would not fit in the command.`,
    );
  return { before: before && exactTree(label, before), after: after && exactTree(label, after), size };
}

function kindOf({ before, after }: Swap): string {
  return !before ? 'insert' : after ? 'update' : 'delete';
}

function idOf({ before, after }: Swap): unknown {
  return (before ?? after)?.get(ID);
}

function commandOf(name: string, swaps: Swap[]): Document {
  const guarded = swaps.map((swap) => ({
    q: { _id: { $eq: idOf(swap) }, $expr: { $eq: ['$$ROOT', { $literal: swap.before }] } },
    collation: BY_BYTES,
    ...(swap.after ? { u: swap.after } : { limit: 1 }),
  }));
  const kind = kindOf(at(swaps, 0));
  return kind === 'insert'
    ? { insert: name, documents: swaps.map(({ after }) => after) }
    : { [kind]: name, [`${kind}s`]: guarded };
}

function refusalOf(
  label: string,
  { code, errmsg, errInfo }: NonNullable<Reply['writeErrors']>[number],
): RowError {
  if (code === DUPLICATE_KEY)
    return new RowError('constraint', `${label}: a unique index refused the document: ${errmsg}`);
  if (code === FAILED_VALIDATION) {
    const details = JSON.stringify(errInfo?.details ?? errmsg).slice(0, 500);
    return new RowError(
      'row',
      `${label}: the document failed validation by the collection's validator: ${details}`,
    );
  }
  if (ABOUT_DOCUMENT.includes(code)) return new RowError('row', `${label}: ${errmsg}`);
  throw new RowproofError('QUERY_FAILED', `${label}: ${errmsg}`);
}

/** The server says only how many guards held, so the documents themselves say which. */
async function unwritten(link: Link, table: TableEntry, swaps: Swap[]): Promise<Swap[]> {
  const missed: Swap[] = [];
  for (const swap of swaps) {
    const [now] = await findAll(link, table, { _id: { $eq: idOf(swap) } });
    if (swap.after ? !now?.equals(bytesOf(swap.after)) : now) missed.push(swap);
  }
  return missed;
}

/** Sends swaps of one kind, and returns those that were refused, or undefined if it ran out of `maxTimeMS`. */
async function sendOnce(
  link: Link,
  table: TableEntry,
  swaps: Swap[],
  more: Document = {},
): Promise<Map<Swap, RowError> | undefined> {
  const { db, session, writeConcern, label } = link;
  const command = {
    ...commandOf(table.name, swaps),
    ordered: false,
    ...(writeConcern && { writeConcern }),
    ...more,
  };
  const reply = await link.run(() =>
    db
      .command(command, { session })
      .catch((error: Error) => (isTimedOut(error) ? undefined : Promise.reject(error))),
  );
  if (!reply) return undefined;
  const { n, writeErrors = [] } = reply as Reply;
  if (writeErrors.some(isTimedOut)) return undefined;
  const refused = new Map(writeErrors.map((error) => [at(swaps, error.index), refusalOf(label, error)]));
  const rest = swaps.filter((swap) => !refused.has(swap));
  for (const swap of n === rest.length ? [] : n === 0 ? rest : await unwritten(link, table, rest))
    refused.set(swap, new RowError('constraint', 'The target row changed while it was being written.'));
  return refused;
}

/** A write waits for as long as someone's transaction holds its document. So it is stopped, and sent again without those. */
async function send(
  link: Link,
  table: TableEntry,
  swaps: Swap[],
  more: Document = {},
): Promise<Map<Swap, RowError>> {
  const refused = new Map<Swap, RowError>();
  for (let [rest, stopped] = [swaps, false]; ; stopped = true) {
    const locked = await findLocked(wary.has(link) ? rest : [], (some) =>
      rehearse(link, commandOf(table.name, some)),
    );
    for (const swap of locked)
      refused.set(swap, new RowError('locked', `${link.label}: the document is locked.`));
    rest = rest.filter((swap) => !locked.has(swap));
    if (rest.length === 0) {
      if (stopped) await awaitWriteConcern(link, table);
      return refused;
    }
    // With no lock to explain it, the server is only slow.
    const limit = stopped && locked.size === 0 ? {} : { maxTimeMS: WAIT_MS };
    const answered = await sendOnce(link, table, rest, { ...more, ...limit });
    if (answered) return new Map([...refused, ...answered]);
    wary.add(link);
    rest = await unwritten(link, table, rest);
  }
}

/** Keeps every swap that the server accepts. */
export async function commitEach(link: Link, table: TableEntry, swaps: readonly Swap[]): Promise<void> {
  const refused = new Map<number, RowError>();
  for (let start = 0, end = 0; start < swaps.length; start = end) {
    const first = at(swaps, end++);
    for (let size = first.size; end < swaps.length && kindOf(at(swaps, end)) === kindOf(first); end++) {
      size += at(swaps, end).size;
      if (size > BYTES_PER_COMMAND) break;
    }
    for (const [swap, error] of await send(link, table, swaps.slice(start, end)))
      refused.set(swaps.indexOf(swap, start), error);
  }
  if (refused.size > 0) throw new PartlyCommitted(refused);
}

/** Writes in order and, at the first refusal, takes back what it has written. */
export async function commitAll(link: Link, table: TableEntry, swaps: readonly Swap[]): Promise<void> {
  for (const [index, swap] of swaps.entries()) {
    const refusal = (await send(link, table, [swap])).get(swap);
    if (!refusal) continue;
    for (const { before, after, size } of swaps.slice(0, index).reverse()) {
      const back = [{ before: after, after: before, size }];
      if ((await send(link, table, back)).size === 0) continue;
      // The document may be older than the validator.
      if (before && (await send(link, table, back, { bypassDocumentValidation: true })).size === 0) continue;
      throw new RowproofError(
        'QUERY_FAILED',
        `${link.label}: a document changed while a refused group of writes was being taken back, so some of them stand. Their before-images are kept for undo.`,
      );
    }
    throw refusal;
  }
}
