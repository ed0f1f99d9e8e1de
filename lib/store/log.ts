import pino from 'pino';
import { describeError } from './describe-error';
import { logLevel } from './settings';

// When the log's reader is gone, the error of each write would itself be logged, without end.
process.stderr.on('error', () => undefined);

/** JSON lines on standard error. No caller passes it a secret or a row's values. */
export const log = pino(
  {
    level: logLevel('info'),
    serializers: { err: (error: unknown) => describeError(error) },
  },
  process.stderr,
);
