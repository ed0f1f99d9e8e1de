/** What a power cut spares is only what was flushed: a file's bytes, and apart from them its name in its folder. */
import { closeSync, fsyncSync, mkdirSync, openSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** What Windows and some network file systems say of a folder, or any system of one that may not be listed. */
const NOT_FOR_FOLDERS = ['EACCES', 'EBADF', 'EINVAL', 'EISDIR', 'ENOTSUP', 'EPERM'];

export function flush(path: string): void {
  const isFolder = statSync(path).isDirectory();
  let descriptor: number | undefined;
  try {
    fsyncSync((descriptor = openSync(path, isFolder ? 'r' : 'r+')));
  } catch (error) {
    if (!isFolder || !NOT_FOR_FOLDERS.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** `since` leaves out what was last changed before that time. */
export function flushTree(folder: string, since = 0): void {
  for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' }))
    if (statSync(join(folder, name)).ctimeMs >= since) flush(join(folder, name));
  flush(folder);
}

/** Makes a folder for this user alone, with any above it that are missing. `folder` is absolute. */
export function makeFolder(folder: string): void {
  const first = mkdirSync(folder, { recursive: true, mode: 0o700 }) ?? folder;
  for (let made = folder; made !== dirname(first) && made !== dirname(made); made = dirname(made))
    flush(dirname(made));
}
