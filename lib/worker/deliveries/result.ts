import { messageOf } from '../../core/errors';
import type { Attempt } from '../../core/events/views';

/** How one attempt ended. It succeeded if `error` is null. */
export interface SendResult extends Omit<Attempt, 'at' | 'milliseconds'> {
  /** Trying again would change nothing. */
  final?: boolean;
  /** The pause that the receiver asked for. */
  retryAfterSeconds?: number;
}

/** The mailer replaces the code of a socket's error, so these go by its text too. */
const REASONS: [RegExp, string][] = [
  [/ECONNREFUSED/, 'The connection was refused.'],
  [/ECONNRESET/, 'The receiver closed the connection without an answer.'],
  [/does not match certificate/, "The receiver's certificate is for another host name."],
  [/ENOTFOUND/, 'The host name is not known.'],
  [
    /wrong version number|packet length too long/,
    'The receiver does not speak TLS from the start. Check the scheme and the port.',
  ],
  [
    /self.signed cert|unable to (?:verify|get local issuer)/,
    "The receiver's certificate is not trusted. For a private issuer, start Rowproof with NODE_EXTRA_CA_CERTS.",
  ],
];

export function reasonOf(error: unknown): string {
  const { code = '' } = error as { code?: string };
  return (
    REASONS.find(([sign]) => sign.test(`${code} ${messageOf(error)}`))?.[1] ?? (messageOf(error) || code)
  );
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
