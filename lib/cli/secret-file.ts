import { existsSync, linkSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { diskFull, isOutOfSpace } from '../core/disk-full';
import { flush, makeFolder } from '../store/flush';
import { randomSecret } from '../store/secrets';
import { dataDirectory } from '../store/settings';

function secretPath(): string {
  return join(dataDirectory(), 'secret');
}

function savedSecret(): string {
  return existsSync(secretPath()) ? readFileSync(secretPath(), 'utf8').trim() : '';
}

/** Makes this the data directory's secret, unless it has one, and loads the one that it then has. */
export function saveSecret(secret: string): void {
  const draft = `${secretPath()}.${process.pid}.part`;
  try {
    makeFolder(dataDirectory());
    writeFileSync(draft, `${secret}\n`, { mode: 0o600 });
    flush(draft);
    // Unlike renaming, a link leaves alone the secret of a site that starts at the same moment. Not every file system has links.
    try {
      linkSync(draft, secretPath());
    } catch {
      if (savedSecret() === '') renameSync(draft, secretPath());
    }
  } catch (error) {
    throw isOutOfSpace(error) ? diskFull(`the data directory ${dataDirectory()}`) : error;
  } finally {
    rmSync(draft, { force: true });
  }
  flush(dataDirectory());
  loadSecret('leave');
}

/** Puts the data directory's secret in the environment, unless one is there. Only the site may create it. */
export function loadSecret(missing: 'create' | 'leave'): void {
  if (process.env.ROWPROOF_SECRET) return;
  const saved = savedSecret();
  if (saved) process.env.ROWPROOF_SECRET = saved;
  else if (missing === 'create') saveSecret(randomSecret(32));
}
