import { diskFull, isOutOfSpace } from '../core/disk-full';
import { type Failure, isRowproofError, type RowproofError, toFailure } from '../core/errors';
import { hasRoom, RESERVE_BYTES } from './embedded/reserve';
import { dataDirectory, isEmbedded } from './settings';

/**
 * Prisma's codes for a server out of reach, then the system's, then PostgreSQL's for a connection that
 * ends or is not taken, and for a time limit.
 */
const CODES =
  /^(?:P10(?:01|02|08|17)|P2037|E(?:CONN\w+|PIPE|TIMEDOUT|HOSTUNREACH|NETUNREACH|AI_AGAIN)|08\w{3}|53300|57P0[123]|25P03|55P03|57014)$/;
/** The driver gives these no code, and Prisma passes a raw query's on only as text. */
const MESSAGES =
  /Connection terminated|not queryable|Can't reach database server|closed the connection|ConnectionClosed|DatabaseNotReachable|terminating connection|too many (?:clients|connections)|connection slots are reserved|database system is (?:starting up|shutting down|in recovery|not yet)|^timeout e|a transaction in the given time|an expired transaction/;

export class StoreSilent extends Error {
  constructor() {
    super('Connection terminated, since the store did not answer in time');
  }
}

/** Prisma keeps PostgreSQL's own code within its error. */
function codesOf(error: unknown): string[] {
  if (!(error instanceof Error) || isRowproofError(error)) return [];
  const { code, meta, cause } = error as {
    code?: string;
    meta?: { driverAdapterError?: { cause?: { originalCode?: string } } };
    cause?: { originalCode?: string };
  };
  return [code, (meta?.driverAdapterError?.cause ?? cause)?.originalCode].map(String);
}

/** Whether the store went away. A source or a target never matches, since connectors word their own errors. */
export function isStoreOutage(error: unknown): boolean {
  if (!(error instanceof Error) || isRowproofError(error)) return false;
  return codesOf(error).some((code) => CODES.test(code)) || MESSAGES.test(error.message);
}

export function isStoreFull(error: unknown): boolean {
  return codesOf(error).includes('53100');
}

/** An embedded store that a full disk has stopped cannot say so itself. */
function isEmbeddedFull(): boolean {
  return isEmbedded(process.env.DATABASE_URL) && !hasRoom(dataDirectory(), RESERVE_BYTES);
}

export function storeFull(): RowproofError {
  const embedded = isEmbedded(process.env.DATABASE_URL);
  return diskFull(embedded ? 'the store in the data directory' : 'the store on its PostgreSQL server');
}

/** What the user is told of a store that is full or out of reach, or of a full disk under some other file. */
export function storeFailure(error: unknown): Failure | undefined {
  if (isStoreFull(error) || (isStoreOutage(error) && isEmbeddedFull())) return toFailure(storeFull());
  if (isOutOfSpace(error)) return toFailure(diskFull("Rowproof's files, in the data directory or in TMPDIR"));
  if (!isStoreOutage(error)) return undefined;
  // Such a server does not get to tell its clients why.
  const hint = isEmbedded(process.env.DATABASE_URL)
    ? ''
    : ' If its PostgreSQL server has stopped, that may be for want of disk space.';
  return {
    code: 'UNAVAILABLE',
    message: `Rowproof cannot reach its store just now. Try again shortly.${hint}`,
  };
}
