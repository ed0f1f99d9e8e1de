/** Prisma's codes for a server out of reach, then the system's, then PostgreSQL's for a connection that ends or is not taken. */
const CODES =
  /^(?:P10(?:01|02|08|17)|P2037|E(?:CONN\w+|PIPE|TIMEDOUT|HOSTUNREACH|NETUNREACH|AI_AGAIN)|08\d{3}|53300|57P0[123])$/;
/** The driver gives these no code, and Prisma passes a raw query's on only as text. */
const MESSAGES =
  /Connection terminated|not queryable|Can't reach database server|closed the connection|ConnectionClosed|DatabaseNotReachable|terminating connection|too many (?:clients|connections)|connection slots are reserved|database system is (?:starting up|shutting down|in recovery|not yet)/;

/** Whether the store went away. A source or a target never matches, since connectors word their own errors. */
export function isStoreOutage(error: unknown): boolean {
  if (!(error instanceof Error) || error.name === 'RowproofError') return false;
  return ('code' in error && CODES.test(String(error.code))) || MESSAGES.test(error.message);
}
