import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { randomSecret } from '../store/secrets';
import { dataDirectory } from '../store/settings';

function secretPath(): string {
  return join(dataDirectory(), 'secret');
}

/** Makes this the data directory's secret, unless it has one, and loads the one that it then has. */
export function saveSecret(secret: string): void {
  mkdirSync(dataDirectory(), { recursive: true, mode: 0o700 });
  if (!existsSync(secretPath())) writeFileSync(secretPath(), `${secret}\n`, { mode: 0o600, flag: 'wx' });
  loadSecret('leave');
}

/** Puts the data directory's secret in the environment, unless one is there. Only the site may create it. */
export function loadSecret(missing: 'create' | 'leave'): void {
  if (process.env.ROWPROOF_SECRET) return;
  if (existsSync(secretPath())) process.env.ROWPROOF_SECRET = readFileSync(secretPath(), 'utf8').trim();
  else if (missing === 'create') saveSecret(randomSecret(32));
}
