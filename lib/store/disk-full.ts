import { statfsSync } from 'node:fs';
import { RowproofError } from '../core/errors';

/** What the embedded store sets aside, to go on with when the disk fills. */
export const RESERVE_BYTES = 8 << 20;
/** With less than this beside its reserve, the embedded store counts its disk as full. */
export const LEAST_FREE_BYTES = 1 << 20;

export function isOutOfSpace(error: unknown): boolean {
  return ['ENOSPC', 'EDQUOT'].includes((error as NodeJS.ErrnoException | undefined)?.code ?? '');
}

export function freeBytes(folder: string): number {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize;
}

/** `what` is a folder, or words for one. */
export function diskFull(what: string): RowproofError {
  return new RowproofError(
    'DISK_FULL',
    `The disk is full: no space is left for ${what}. Free some space on it, and try again.`,
  );
}
