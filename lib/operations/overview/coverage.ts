/** How many of a source's tables have an entity. Each process keeps the names that it last read, so that no page waits for a database. */
import { pairNames, pairTables } from '../../core/names';
import type { Coverage } from '../../core/overview';
import type { Both } from '../../core/side';
import type { TableEntry } from '../../core/table';
import { UPLOADS } from '../../core/uploads/connection';
import { withSession } from '../../engine/databases';
import type { Connection } from '../../store/client';
import { perProcess } from '../../store/per-process';
import { databaseOf } from '../connections/connection';

const REFRESH_MS = 5 * 60_000;
const TIMEOUT_MS = 60_000;

interface Listing {
  /** Undefined when the database did not answer. */
  entries?: TableEntry[];
  /** What was so when it was read. */
  basis?: { address: string; lastRunAt: number; at: number };
  pending?: Promise<unknown>;
}

const listings = (perProcess<Map<string, Listing>>('listings').value ??= new Map<string, Listing>());

async function listTables(connection: Connection): Promise<TableEntry[]> {
  return withSession((await databaseOf(connection)).endpoint, connection.name, async (session) => {
    const timer = setTimeout(() => void session.close(), TIMEOUT_MS).unref();
    return session.listTables().finally(() => clearTimeout(timer));
  });
}

/** The names are read again, one request at a time, when they are old, or older than a run or than the connection's settings. */
function tablesOf(connection: Connection, lastRunAt: number): { entries?: TableEntry[]; counting: boolean } {
  const listing = listings.get(connection.id) ?? {};
  listings.set(connection.id, listing);
  const now = { address: `${connection.endpoint} ${connection.sealedPassword}`, lastRunAt, at: Date.now() };
  const { basis, entries } = listing;
  const age = basis?.address === now.address && basis.lastRunAt >= lastRunAt ? now.at - basis.at : Infinity;
  if (age > REFRESH_MS) {
    if (basis) now.lastRunAt = Math.max(lastRunAt, basis.lastRunAt);
    listing.pending ??= listTables(connection)
      .catch(() => undefined)
      .then((read) => Object.assign(listing, { entries: read, basis: now, pending: undefined }));
  }
  // A page that stays open has the names renewed before they are doubted.
  return { entries, counting: age > 2 * REFRESH_MS };
}

/** Uploads are everyone's files, so a pipeline answers only for those that it has added or that its target has a table for. */
export function coverageOf(
  { source, target }: Both<Connection>,
  sourceTables: string[],
  lastRunAt: number,
): Coverage {
  const { entries, counting } = tablesOf(source, lastRunAt);
  const wanted = source.id === UPLOADS ? tablesOf(target, lastRunAt) : undefined;
  const partners = wanted?.entries && pairTables(entries ?? [], wanted.entries);
  const named = new Set(pairNames(sourceTables, entries?.map(({ label }) => label) ?? []).values());
  const tables = entries?.filter(
    ({ isView, label }) => !isView && (!partners || partners.has(label) || named.has(label)),
  );
  return {
    tables: tables?.length ?? null,
    covered: tables?.filter(({ label }) => named.has(label)).length ?? null,
    counting: counting || wanted?.counting === true,
  };
}

/** Resolves when every count that is under way has ended. */
export function counted(): Promise<unknown> {
  return Promise.all([...listings.values()].flatMap(({ pending }) => pending ?? []));
}

/** For whoever has just seen the source's tables, and may have seen a new one. */
export function recount({ id }: Connection): void {
  delete listings.get(id)?.basis;
}
