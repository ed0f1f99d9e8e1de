import { join } from 'node:path';
import Database from 'better-sqlite3';
import { RowproofError } from '../../core/errors';

/** A store whose parent was killed needs a moment to notice, and to close. */
const WAIT_MS = 3000;

/**
 * Two processes on one embedded store would silently lose rows. Node has no file locks, so this
 * borrows the one that the bundled file database takes: the system releases it however the process ends.
 */
export function lockDataDirectory(directory: string): () => void {
  const lock = new Database(join(directory, 'store.lock'), { timeout: WAIT_MS });
  try {
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  } catch {
    throw new RowproofError(
      'UNAVAILABLE',
      `The data directory ${directory} is in use by another Rowproof. Stop that one, or choose another with --data-dir.`,
    );
  }
  return () => void lock.close();
}
