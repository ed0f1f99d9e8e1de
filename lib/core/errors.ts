import { countOf } from './wording';

/** Every error code, with the HTTP status it gets when it ends a request. */
export const errorStatuses = {
  INVALID_INPUT: 400,
  INVALID_SQL: 400,
  CONNECTION_FAILED: 400,
  AUTHENTICATION_FAILED: 400,
  TABLE_NOT_FOUND: 400,
  COLUMN_NOT_FOUND: 400,
  KEY_MISSING: 400,
  QUERY_FAILED: 400,
  QUERY_TIMEOUT: 400,
  KEY_ORDER_VIOLATED: 400,
  UNPREDICTABLE_COLUMN: 400,
  SAME_TABLE: 400,
  ROWS_HIDDEN: 400,
  COLUMNS_HIDDEN: 400,
  SchemaIncompatible: 400,
  NullComparisonKey: 400,
  DuplicateComparisonKey: 400,
  UNAUTHENTICATED: 401,
  FORBIDDEN: 403,
  PermissionDenied: 403,
  NOT_FOUND: 404,
  METHOD_NOT_ALLOWED: 405,
  CONFLICT: 409,
  RUN_ALREADY_ACTIVE: 409,
  CONNECTION_CHANGED: 409,
  MASS_DELETE_REFUSED: 409,
  TRANSFORMED_COLUMNS: 409,
  REPLICA_TARGET: 409,
  TABLE_CHANGED: 409,
  CANCELLED: 409,
  TOO_LARGE: 413,
  TOO_MANY_ATTEMPTS: 429,
  WORKER_LOST: 500,
  INTERNAL_ERROR: 500,
  UNAVAILABLE: 503,
  DISK_FULL: 503,
} as const;

export type ErrorCode = keyof typeof errorStatuses;

/** Messages by input path, such as `options.fetchSize`, so that a form can show each at its field. */
export type FieldErrors = Record<string, string>;

/** Why a save was refused: the version that the thing is at, and the changes that its editor has not seen, newest first. */
export interface Stale {
  version: string;
  changes: { by: string; at: string; fields: string[] }[];
}

export interface Failure {
  code: ErrorCode;
  message: string;
  fields?: FieldErrors;
  stale?: Stale;
}

/** A failure whose message is written for the user and holds no secret. */
export class RowproofError extends Error {
  override readonly name = 'RowproofError';
  stale?: Stale;
  /** Whether the audit log is to hold it as a refused write, where its code alone does not say. */
  audited?: boolean;

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly fields?: FieldErrors,
  ) {
    super(message);
  }
}

export class TooManyAttempts extends RowproofError {
  constructor(
    what: string,
    readonly seconds: number,
  ) {
    const wait = seconds > 60 ? countOf(Math.ceil(seconds / 60), 'minute') : countOf(seconds, 'second');
    super('TOO_MANY_ATTEMPTS', `Too many ${what}. Try again in ${wait}.`);
  }
}

/** Tests the name, because the site's bundler may load this module more than once. */
export function isRowproofError(error: unknown): error is RowproofError {
  return error instanceof Error && error.name === 'RowproofError';
}

export function invalidField(field: string, message: string): RowproofError {
  return new RowproofError('INVALID_INPUT', message, { [field]: message });
}

export function guardedField(field: string, message: string): RowproofError {
  return Object.assign(invalidField(field, message), { audited: true });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** What may be shown of an error. Anything unforeseen belongs in the log, not in an answer. */
export function toFailure(error: unknown): Failure {
  if (isRowproofError(error)) {
    return { code: error.code, message: error.message, fields: error.fields, stale: error.stale };
  }
  return { code: 'INTERNAL_ERROR', message: 'Rowproof met an unexpected error. Its log has the details.' };
}

export function isErrorCode(code: string | null): code is ErrorCode {
  return code !== null && Object.hasOwn(errorStatuses, code);
}
