/** How many of a source's tables have an entity. Each process keeps the names that it last read, so that no page waits for a database. */
import { pairNames } from '../../core/names';
import type { Coverage } from '../../core/overview';
import type { TableEntry } from '../../core/table';
import { withSession } from '../../engine/databases';
import type { Connection } from '../../store/client';
import { perProcess } from '../../store/per-process';
import { databaseOf } from '../connections/connection';

const REFRESH_MS = 5 * 60_000;
const TIMEOUT_MS = 60_000;

interface Listing {
  /** Undefined when the source did not answer. */
  entries?: TableEntry[];
  /** What was so when it was read. */
  basis?: { address: string; lastRunAt: number; at: number };
  pending?: Promise<unknown>;
}

const listings = (perProcess<Map<string, Listing>>('listings').value ??= new Map<string, Listing>());

async function listTables(source: Connection): Promise<TableEntry[]> {
  return withSession((await databaseOf(source)).endpoint, source.name, async (session) => {
    const timer = setTimeout(() => void session.close(), TIMEOUT_MS).unref();
    return session.listTables().finally(() => clearTimeout(timer));
  });
}

/** The names are read again, one request at a time, when they are old, or older than a run or than the connection's settings. */
export function coverageOf(source: Connection, sourceTables: string[], lastRunAt: number): Coverage {
  const listing = listings.get(source.id) ?? {};
  listings.set(source.id, listing);
  const now = { address: `${source.endpoint} ${source.sealedPassword}`, lastRunAt, at: Date.now() };
  const { basis, entries } = listing;
  const age = basis?.address === now.address && basis.lastRunAt >= lastRunAt ? now.at - basis.at : Infinity;
  if (age > REFRESH_MS) {
    if (basis) now.lastRunAt = Math.max(lastRunAt, basis.lastRunAt);
    listing.pending ??= listTables(source)
      .catch(() => undefined)
      .then((read) => Object.assign(listing, { entries: read, basis: now, pending: undefined }));
  }
  const named = new Set(pairNames(sourceTables, entries?.map(({ label }) => label) ?? []).values());
  const tables = entries?.filter(({ isView }) => !isView);
  return {
    tables: tables?.length ?? null,
    covered: tables?.filter(({ label }) => named.has(label)).length ?? null,
    // A page that stays open has the names renewed before they are doubted.
    counting: age > 2 * REFRESH_MS,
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
