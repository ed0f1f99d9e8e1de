import type { Attempt } from '../../core/events/views';

/** How one attempt ended. It succeeded if `error` is null. */
export interface SendResult extends Pick<Attempt, 'responseStatus' | 'error'> {
  /** Trying again would change nothing. */
  final?: boolean;
  /** The pause that the receiver asked for. */
  retryAfterSeconds?: number;
}

/** Eleven tries in all, over about a day. */
export const PAUSE_SECONDS = [2, 5, 15, 30, 60, 300, 1800, 7200, 21_600, 57_600];
const LONGEST_ASKED_SECONDS = 3600;

/** The pause before the next attempt; null when there is none. The spread keeps a backlog from returning all at once. */
export function pauseAfter(failures: number, { final, retryAfterSeconds = 0 }: SendResult): number | null {
  const pause = PAUSE_SECONDS[failures - 1];
  if (final || pause === undefined) return null;
  return Math.max(pause * (1 + Math.random() / 10), Math.min(retryAfterSeconds, LONGEST_ASKED_SECONDS));
}
