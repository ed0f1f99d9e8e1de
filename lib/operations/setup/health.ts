import { RowproofError } from '../../core/errors';
import { storeFailure } from '../../store/outage';
import { probeStore } from '../../store/room';

/** For a probe, which does not sign in. */
export async function requireHealthy(): Promise<void> {
  await probeStore().catch((error: unknown) => {
    const { code, message } = storeFailure(error) ?? {
      code: 'UNAVAILABLE',
      message: 'The store does not answer.',
    };
    throw new RowproofError(code, message);
  });
}
