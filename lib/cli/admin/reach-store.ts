import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { RowproofError } from '../../core/errors';
import { closeStore } from '../../store/client';
import { publishedAddress } from '../../store/embedded/address';
import { makeFolder } from '../../store/flush';
import { log } from '../../store/log';
import { connectStore } from '../../store/migrate';
import { dataDirectory, logLevel } from '../../store/settings';
import { exitWithError } from '../lifetime';
import { loadSecret } from '../secret-file';

export interface StoreFlags {
  dataDir?: string;
}

function answers(url: string): Promise<boolean> {
  return connectStore(url).then(
    (client) => client.end().then(() => true),
    () => false,
  );
}

/** Joins the embedded store of a running site, or else starts it. Returns what stops it again. */
async function reachEmbedded(missing: 'create' | 'refuse'): Promise<(() => Promise<void>) | undefined> {
  const folder = dataDirectory();
  if (missing === 'refuse' && !existsSync(join(folder, 'store'))) {
    throw new RowproofError(
      'UNAVAILABLE',
      `There is no store in ${folder}. Name its folder with --data-dir, or its database in DATABASE_URL.`,
    );
  }
  const published = publishedAddress(folder);
  if (published && (await answers(published))) return void (process.env.DATABASE_URL = published);
  makeFolder(folder);
  const embedded = await (
    await import('../../store/embedded/server')
  ).startEmbeddedStore(folder, exitWithError);
  process.env.DATABASE_URL = embedded.url;
  return () => embedded.stop();
}

/** Runs `work` on the store that `serve` would use with the same settings. */
export async function withStore<T>(
  { dataDir }: StoreFlags,
  missing: 'create' | 'refuse',
  work: () => Promise<T>,
): Promise<T> {
  if (dataDir) process.env.ROWPROOF_DATA_DIR = dataDir;
  loadSecret('leave');
  // These commands say in words what they did.
  log.level = logLevel('warn');
  const stop = process.env.DATABASE_URL ? undefined : await reachEmbedded(missing);
  try {
    return await work();
  } finally {
    await closeStore().catch(() => undefined);
    await stop?.();
  }
}
