import { isRowproofError } from '../core/errors';
import { publishAddress } from '../store/embedded/address';
import { startEmbeddedStore } from '../store/embedded/server';
import { dataDirectory } from '../store/settings';
import { greetParent } from './children';
import { stopOnSignal } from './lifetime';

/** The child of `serve` that holds the embedded store. */
export async function runEmbeddedStore(): Promise<void> {
  try {
    const embedded = await startEmbeddedStore(dataDirectory());
    const withdraw = publishAddress(dataDirectory(), embedded.url);
    stopOnSignal(() => {
      withdraw();
      return embedded.stop();
    });
    await greetParent({ url: embedded.url });
  } catch (error) {
    if (!isRowproofError(error)) throw error;
    await greetParent({ failure: error.message });
  }
}
