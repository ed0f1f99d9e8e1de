import { isRowproofError } from '../core/errors';

/** For a list or a report, which leaves out what a data access policy withholds instead of failing whole. */
export function unlessDenied<T>(read: Promise<T>): Promise<T | undefined> {
  return read.catch((error: unknown) => {
    if (isRowproofError(error) && error.code === 'PermissionDenied') return undefined;
    throw error;
  });
}
