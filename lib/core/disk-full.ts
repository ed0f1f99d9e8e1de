import { RowproofError } from './errors';

/** The system's codes, and SQLite's. The last is for the index of its log, which it could not make. */
const CODES = ['ENOSPC', 'EDQUOT', 'SQLITE_FULL', 'SQLITE_IOERR_SHMSIZE'];

export function isOutOfSpace(error: unknown): boolean {
  return CODES.includes((error as { code?: string } | undefined)?.code ?? '');
}

/** `what` completes "no space is left for …". */
export function diskFull(what: string): RowproofError {
  return new RowproofError(
    'DISK_FULL',
    `The disk is full: no space is left for ${what}. Free some space on it, and try again.`,
  );
}
