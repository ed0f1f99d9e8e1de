import { isRowproofError, toFailure } from '../core/errors';
import { publishAddress } from '../store/embedded/address';
import { startEmbeddedStore } from '../store/embedded/server';
import { dataDirectory } from '../store/settings';
import { greetParent } from './children';
import { exitWithError, stopOnSignal } from './lifetime';

/** The child of `serve` that holds the embedded store. It inherits `DATABASE_URL` only when it replaces one that died. */
export async function runEmbeddedStore(): Promise<void> {
  try {
    const embedded = await startEmbeddedStore(dataDirectory(), exitWithError, process.env.DATABASE_URL);
    const withdraw = publishAddress(dataDirectory(), embedded.url);
    stopOnSignal(
      () => {
        withdraw();
        return embedded.stop();
      },
      { goesLast: true },
    );
    await greetParent({ url: embedded.url });
  } catch (error) {
    if (!isRowproofError(error)) throw error;
    await greetParent({ failure: toFailure(error) });
  }
}
