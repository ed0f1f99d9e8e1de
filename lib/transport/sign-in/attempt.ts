import { AuthError, type NextAuthResult } from 'next-auth';
import { nextAuth } from '../auth';

/**
 * next-auth turns most errors into a redirect that tells nothing, and shows them only to its logger.
 * This gives whichever it was: the result, or the error as it was first thrown.
 */
export async function attempt<T>(
  use: (instance: NextAuthResult) => Promise<T>,
): Promise<{ result?: T; failure?: unknown }> {
  let failure: unknown;
  const result = await use(nextAuth((error) => (failure = error))).catch((error: unknown) => {
    if (error instanceof AuthError) return undefined;
    throw error;
  });
  return { result, failure };
}
