import { countOf, quoteAll } from '../../core/wording';
import { readBackup } from '../../store/backup/file';
import { loadStore } from '../../store/backup/load';
import { secretMismatch } from '../../store/check-secret';
import { withStoreClient } from '../../store/migrate';
import { afterRestore } from '../../worker/after-restore';
import { migrationsFolder } from '../package-root';
import { saveSecret } from '../secret-file';
import { type StoreFlags, withStore } from './reach-store';

export async function restore(path: string, flags: StoreFlags): Promise<void> {
  const { header, lines } = await readBackup(path);
  await withStore(flags, 'create', async () => {
    const { rows, foreign } = await withStoreClient('restore the backup', (client) =>
      loadStore(client, migrationsFolder, header, lines),
    );
    if (header.secret !== undefined && !process.env.ROWPROOF_SECRET) saveSecret(header.secret);
    const { ended, paused } = await afterRestore();
    console.log(`Restored ${countOf(rows, 'row')} from the backup of ${header.createdAt}.`);
    if (foreign.length > 0) console.log(`Left out the tables that are not Rowproof's: ${quoteAll(foreign)}.`);
    if (ended > 0)
      console.log(`${countOf(ended, 'job was', 'jobs were')} under way then, and will not go on.`);
    for (const title of paused) console.log(`Paused ${title}, because it reconciles.`);
    if (paused.length > 0)
      console.log(
        'Enable what was paused under Scheduler, once you are sure that this site should write to its target.',
      );
    const mismatch = await secretMismatch();
    if (mismatch) {
      console.log(
        `${mismatch} Before you start, set ROWPROOF_SECRET to it, or copy the file "secret" from the old data directory. Otherwise each password must be entered again.`,
      );
    }
  });
}
