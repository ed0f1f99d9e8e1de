import { type Failure, isRowproofError, toFailure } from '../core/errors';
import { log } from '../store/log';
import { storeFailure } from '../store/outage';

/** What the caller is told of an error. One that was not foreseen is logged, and described no further. */
export function reportFailure(error: unknown): Failure {
  if (!isRowproofError(error)) log.error({ err: error }, 'A request met an unexpected error');
  return storeFailure(error) ?? toFailure(error);
}
