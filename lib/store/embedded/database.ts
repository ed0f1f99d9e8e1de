import { renameSync } from 'node:fs';
import { dirname } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { flush, flushTree } from '../flush';
import { Disk } from './disk';
import type { Reserve } from './reserve';

const SETTINGS = {
  fsync: 'on',
  // The default, `fdatasync`, never reaches the file system.
  wal_sync_method: 'fsync',
  // The default leaves a hole, so that a full disk would be met only at a checkpoint, after the commit.
  file_extend_method: 'write_zeros',
  // The log grows a little at a time, so that a small reserve sees it through a full disk.
  wal_init_zero: 'off',
  wal_buffers: '1MB',
  // With one backend, memory for sorting a whole run's differences is taken only once.
  work_mem: '32MB',
  TimeZone: 'UTC',
  log_line_prefix: '',
};

/** By this time the system has flushed a file unasked. */
const WRITTEN_BACK_MS = 10 * 60_000;

/** It gets its name only once it is whole and flushed, so an interrupted first start leaves nothing to trip over. */
export async function createDatabase(draft: string, folder: string): Promise<void> {
  await (await PGlite.create(draft)).close();
  flushTree(draft);
  renameSync(draft, folder);
}

/**
 * PGlite swallows an error that ends PostgreSQL, and then spins for ever. So `onCrash` must end the process,
 * and the next start recovers from the log.
 */
export async function openDatabase(
  folder: string,
  reserve: Reserve,
  onCrash: (reason: string) => never,
): Promise<PGlite> {
  // PostgreSQL takes it that the files of a store that was closed are on the disk, which those of a fresh copy are not.
  flushTree(folder, Date.now() - WRITTEN_BACK_MS);
  flush(dirname(folder));
  return PGlite.create({
    fs: new Disk(folder, reserve),
    startParams: [
      ...PGlite.defaultStartParams.filter((flag) => flag !== '-F'),
      ...Object.entries(SETTINGS).flatMap(([name, value]) => ['-c', `${name}=${value}`]),
    ],
    onStderr: (line) => /^(?:PANIC|FATAL): /.test(line) && onCrash(line.replace(/^\w+: +/, '')),
  });
}
