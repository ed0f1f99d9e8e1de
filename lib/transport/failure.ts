import { type Failure, isRowproofError, toFailure, statusOf, type TooManyAttempts } from '../core/errors';
import { log } from '../store/log';
import { storeFailure } from '../store/outage';

/** What the caller is told of an error. One that was not foreseen is logged, and described no further. */
export function reportFailure(error: unknown): Failure {
  if (!isRowproofError(error)) log.error({ err: error }, 'A request met an unexpected error');
  return storeFailure(error) ?? toFailure(error);
}

/** What HTTP wants said beside an error's status. */
export function refusalHeaders(error: unknown): Record<string, string> {
  const code = isRowproofError(error) ? error.code : undefined;
  return {
    'Cache-Control': 'no-store',
    ...(code === 'UNAUTHENTICATED' && { 'WWW-Authenticate': 'Bearer' }),
    ...(code === 'TOO_MANY_ATTEMPTS' && { 'Retry-After': String((error as TooManyAttempts).seconds) }),
  };
}

/** The one error envelope. */
export function refusalResponse(error: unknown): Response {
  const failure = reportFailure(error);
  return Response.json(
    { error: failure },
    { status: statusOf(failure.code), headers: refusalHeaders(error) },
  );
}
