import { join } from 'node:path';
import Database from 'better-sqlite3';
import { diskFull, isOutOfSpace } from '../../core/disk-full';
import { RowproofError } from '../../core/errors';
import { publishedAddress } from './address';

/** A store whose parent was killed needs a moment to notice. */
const WAIT_MS = 3000;
/** It then withdraws its address, and is waited for this many times while it closes. */
const MOST_WAITS = 7;

/**
 * Two processes on one embedded store would silently lose rows. Node has no file locks, so this
 * borrows the one that the bundled file database takes: the system releases it however the process ends.
 */
export function lockDataDirectory(directory: string): () => void {
  const lock = new Database(join(directory, 'store.lock'), { timeout: WAIT_MS });
  for (let waits = 0; waits < MOST_WAITS; waits++) {
    try {
      lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
      return () => void lock.close();
    } catch (error) {
      if (isOutOfSpace(error)) throw diskFull(`the store in ${directory}`);
      if (publishedAddress(directory) !== undefined) break;
    }
  }
  throw new RowproofError(
    'UNAVAILABLE',
    `The data directory ${directory} is in use by another Rowproof. Stop that one, or choose another with --data-dir.`,
  );
}
