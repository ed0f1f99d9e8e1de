import { type Failure, isRowproofError, toFailure } from '../core/errors';
import { log } from '../store/log';
import { isStoreOutage } from '../store/outage';

const OUTAGE: Failure = {
  code: 'UNAVAILABLE',
  message: 'Rowproof cannot reach its store just now. Try again shortly.',
};

/** What the caller is told of an error. One that was not foreseen is logged, and described no further. */
export function reportFailure(error: unknown): Failure {
  if (!isRowproofError(error)) log.error({ err: error }, 'A request met an unexpected error');
  return isStoreOutage(error) ? OUTAGE : toFailure(error);
}
