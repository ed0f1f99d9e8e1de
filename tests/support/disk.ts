/** A disk that can fill up or lose power, for any user. `disk-preload.js` is its other half. */
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export function createDisk({ mayLosePower = false } = {}) {
  const state = mkdtempSync(join(tmpdir(), 'rowproof-disk-'));
  const [root, flushed, free] = ['root', 'flushed', 'free'].map((name) => join(state, name));
  mkdirSync(root);
  if (mayLosePower) mkdirSync(flushed);

  function rebuild(identity: string, path: string, isFolder: boolean) {
    const kept = join(flushed, identity);
    if (!isFolder) return existsSync(kept) ? copyFileSync(kept, path) : writeFileSync(path, '');
    mkdirSync(path, { mode: 0o700 });
    for (const entry of existsSync(kept) ? JSON.parse(readFileSync(kept, 'utf8')) : [])
      rebuild(entry.identity, join(path, entry.name), entry.isFolder);
  }

  return {
    root,
    /** For the processes that use it. */
    env: { DISK_STATE: state, NODE_OPTIONS: `--import=${new URL('disk-preload.js', import.meta.url)}` },
    /** A copy of `root` with only the bytes and the names that were flushed. */
    afterPowerCut() {
      const { ino, birthtimeMs } = statSync(root);
      const copy = join(state, `cut-${crypto.randomUUID()}`);
      rebuild(`${ino}-${birthtimeMs}`, copy, true);
      return copy;
    },
    leaveFree(bytes: number) {
      symlinkSync(String(bytes), `${free}.new`);
      renameSync(`${free}.new`, free);
    },
    remove: () => rmSync(state, { recursive: true, force: true }),
  };
}
