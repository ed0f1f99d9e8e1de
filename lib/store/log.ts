import pino from 'pino';
import { describeError } from './describe-error';

/** JSON lines on standard error. No caller passes it a secret or a row's values. */
export const log = pino(
  {
    level: process.env.ROWPROOF_LOG_LEVEL ?? 'info',
    serializers: { err: (error: unknown) => describeError(error) },
  },
  process.stderr,
);
