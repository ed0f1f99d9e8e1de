import manifest from '../../../package.json';
import { countOf } from '../../core/wording';
import { dumpStore } from '../../store/backup/dump';
import { writeBackup } from '../../store/backup/file';
import { requireSetUp, withStoreClient } from '../../store/migrate';
import { secretPrint } from '../../store/secrets';
import { secret } from '../../store/settings';
import { type StoreFlags, withStore } from './reach-store';

export interface BackupFlags extends StoreFlags {
  withSecret?: boolean;
}

/** It applies no migration, so it can save a store before an upgrade. */
export function backup(path: string, flags: BackupFlags): Promise<void> {
  return withStore(flags, 'refuse', async () => {
    const about = {
      version: manifest.version,
      secretPrint: secretPrint(),
      ...(flags.withSecret && { secret: secret() }),
    };
    let rows = 0;
    await withStoreClient('read the store', async (client) => {
      await requireSetUp(client);
      await writeBackup(
        path,
        dumpStore(client, about, (count) => (rows += count)),
      );
    });
    console.log(`Saved ${countOf(rows, 'row')} to ${path}.`);
    console.log(
      flags.withSecret
        ? 'It holds the secret, so whoever can read it can read the stored passwords.'
        : 'It does not hold the secret that seals the stored passwords. Keep that too, or add --with-secret.',
    );
  });
}
