import { statusOf, isRowproofError, type TooManyAttempts } from '../core/errors';
import { reportFailure } from './failure';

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
