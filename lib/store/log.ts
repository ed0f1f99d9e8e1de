import pino from 'pino';

/** JSON lines on standard error. No caller passes it a secret or a row's values. */
export const log = pino(
  {
    level: process.env.ROWPROOF_LOG_LEVEL ?? 'info',
    // Drivers hang whole queries and clients on their errors.
    serializers: {
      err: (error: unknown) =>
        error instanceof Error ? { name: error.name, stack: error.stack } : String(error),
    },
  },
  process.stderr,
);
