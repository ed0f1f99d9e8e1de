import { countOf } from '../../core/wording';
import { readBackup } from '../../store/backup/file';
import type { Header } from '../../store/backup/format';
import { loadStore } from '../../store/backup/load';
import { withStoreClient } from '../../store/migrate';
import { secretPrint } from '../../store/secrets';
import { afterRestore } from '../../worker/after-restore';
import { migrationsFolder } from '../package-root';
import { saveSecret } from '../secret-file';
import { type StoreFlags, withStore } from './reach-store';

/** Says what the user must do about the secret, if anything. */
function settleSecret({ secret, secretPrint: expected }: Header): string | undefined {
  if (secret !== undefined && !process.env.ROWPROOF_SECRET) saveSecret(secret);
  if (expected !== null && expected === secretPrint()) return undefined;
  return `The stored passwords ${expected === null ? 'may have been' : 'were'} sealed with a secret that is not here. Before you start, set ROWPROOF_SECRET to it, or copy the file "secret" from the old data directory. Otherwise each password must be entered again.`;
}

export async function restore(path: string, flags: StoreFlags): Promise<void> {
  const { header, lines } = await readBackup(path);
  await withStore(flags, 'create', async () => {
    const rows = await withStoreClient('restore the backup', (client) =>
      loadStore(client, migrationsFolder, header, lines),
    );
    const advice = settleSecret(header);
    const ended = await afterRestore();
    console.log(`Restored ${countOf(rows, 'row')} from the backup of ${header.createdAt}.`);
    if (ended > 0)
      console.log(`${countOf(ended, 'job was', 'jobs were')} under way then, and will not go on.`);
    if (advice) console.log(advice);
  });
}
