/**
 * What the log may say of an error. Messages quote what they choke on: Prisma's hold a query's arguments, a
 * database's the failing row, and a parser's its input. So a message is kept only where it is known to be safe.
 */
export interface LoggedError {
  name: string;
  /** Node's, Prisma's, the database's or OAuth's. */
  codes?: string[];
  message?: string;
  stack?: string;
  cause?: LoggedError;
}

const DEEPEST_CAUSE = 3;
/** Errors whose messages start with the words of a program, and put any value after a quote or a colon. */
const WORDED =
  /^(?:Error|TypeError|AbortError|TimeoutError|RowproofError|SsoRefused|OperationProcessingError)$/;
/** SQLSTATEs that are about the server, the account or the schema, and never about a row. */
const SERVER_STATE = /^(?:08|25|28|3D|3F|40|53|55|57|58)[0-9A-Z]{3}$|^42(?:501|P01|703|P07)$/;
const FRAME = /^\s+at .*(?::\d+:\d+|<anonymous>|index \d+|native)\)?$/;

/** The start of a text, up to where it could begin to quote something. */
export function openingWords(text: string): string {
  const words = /^[\w ,.!?-]{0,200}(?:(?<=[a-z])'[st]\b[\w ,.!?-]{0,200})*/.exec(text)?.[0] ?? '';
  return words.length < text.length ? `${words.trimEnd()}…` : words;
}

function field(holder: unknown, ...path: string[]): unknown {
  return path.reduce((within, key) => (within as Record<string, unknown> | null | undefined)?.[key], holder);
}

function safeMessage(error: Error, database: unknown): string | undefined {
  const state = field(database, 'originalCode') ?? field(error, 'code');
  if (typeof state === 'string' && SERVER_STATE.test(state)) {
    const original = field(database, 'originalMessage') ?? error.message;
    return typeof original === 'string' ? original : undefined;
  }
  // A system call's message names only the call, and an address or a file.
  if ('syscall' in error) return error.message;
  return WORDED.test(error.name) && !('sqlState' in error) ? openingWords(error.message) : undefined;
}

export function describeError(error: unknown, depth = 0): LoggedError {
  if (!(error instanceof Error)) return { name: typeof error };
  const database = field(error, 'meta', 'driverAdapterError', 'cause');
  const codes = [
    ...['code', 'type', 'error', 'digest'].map((name) => field(error, name)),
    ...['kind', 'originalCode'].map((name) => field(database, name)),
    field(error.cause, 'error'),
  ].flatMap((code) =>
    typeof code === 'string' || typeof code === 'number' ? (/^[\w@]{1,50}$/.exec(String(code)) ?? []) : [],
  );
  // A message may hold lines that look like frames.
  const frames = (error.stack ?? '').replace(error.message, '').split('\n');
  const cause: unknown = error instanceof AggregateError ? error.errors[0] : error.cause;
  return {
    name: error.name,
    codes: codes.length > 0 ? codes : undefined,
    message: safeMessage(error, database),
    stack: frames.filter((line) => FRAME.test(line)).join('\n'),
    cause: cause instanceof Error && depth < DEEPEST_CAUSE ? describeError(cause, depth + 1) : undefined,
  };
}
