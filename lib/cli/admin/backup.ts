import manifest from '../../../package.json';
import { countOf } from '../../core/wording';
import { dumpStore } from '../../store/backup/dump';
import { writeBackup } from '../../store/backup/file';
import { secretMismatch } from '../../store/check-secret';
import { requireSetUp, withStoreClient } from '../../store/migrate';
import { secret } from '../../store/settings';
import { type StoreFlags, withStore } from './reach-store';

export interface BackupFlags extends StoreFlags {
  withSecret?: boolean;
}

/** It applies no migration, so it can save a store before an upgrade. */
export function backup(path: string, flags: BackupFlags): Promise<void> {
  return withStore(flags, 'refuse', async () => {
    const about = { version: manifest.version, ...(flags.withSecret && { secret: secret() }) };
    let rows = 0;
    await withStoreClient('read the store', async (client) => {
      await requireSetUp(client);
      await writeBackup(
        path,
        dumpStore(client, about, (count) => (rows += count)),
      );
    });
    console.log(`Saved ${countOf(rows, 'row')} to ${path}.`);
    if (!flags.withSecret) {
      return console.log(
        'It does not hold the secret that seals the stored passwords. Keep that too, or add --with-secret.',
      );
    }
    // The store of another release may keep its passwords elsewhere.
    const mismatch = await secretMismatch().catch(() => undefined);
    if (mismatch)
      console.error(
        `rowproof: ${mismatch} The backup lacks that secret. Check ROWPROOF_SECRET and --data-dir.`,
      );
    else console.log('It holds the secret, so whoever can read it can read the stored passwords.');
  });
}
