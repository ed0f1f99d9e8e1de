import { RowproofError } from '../../core/errors';
import { storeFailure, storeFull } from '../../store/outage';
import { probeStore } from '../../store/room';

/** For a probe, which does not sign in. */
export async function requireHealthy(): Promise<void> {
  await probeStore().catch((error: unknown) => {
    throw storeFailure(error)?.code === 'DISK_FULL'
      ? storeFull()
      : new RowproofError('UNAVAILABLE', 'The store does not answer.');
  });
}
