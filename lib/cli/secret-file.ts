import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { randomSecret } from '../store/secrets';
import { dataDirectory } from '../store/settings';

/** Puts the data directory's secret in the environment, unless one is there. Only the site may create it. */
export function loadSecret(missing: 'create' | 'leave'): void {
  if (process.env.ROWPROOF_SECRET) return;
  const path = join(dataDirectory(), 'secret');
  if (!existsSync(path) && missing === 'create')
    writeFileSync(path, `${randomSecret(32)}\n`, { mode: 0o600, flag: 'wx' });
  if (existsSync(path)) process.env.ROWPROOF_SECRET = readFileSync(path, 'utf8').trim();
}
