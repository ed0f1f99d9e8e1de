import { RowproofError } from '../../core/errors';

function seconds(name: string, fallback: number): number {
  const given = process.env[name];
  if (!given) return fallback;
  if (Number(given) > 0 && Number.isFinite(Number(given))) return Number(given);
  throw new RowproofError('UNAVAILABLE', `${name} must be a number of seconds above 0, not "${given}".`);
}

/** How long a firing waits for one run, and how long between two looks at it. */
export function waits(): { timeoutSeconds: number; pollSeconds: number } {
  return {
    timeoutSeconds: seconds('SCHEDULER_VALIDATION_TIMEOUT_SECONDS', 3600),
    pollSeconds: seconds('SCHEDULER_VALIDATION_POLL_SECONDS', 2),
  };
}
