/** Where a running embedded store listens, so that commands such as `backup` can reach it. */
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const FILE = 'store.url';

/** Returns the function that withdraws it. The address holds the store's password. */
export function publishAddress(dataDirectory: string, url: string): () => void {
  const path = join(dataDirectory, FILE);
  writeFileSync(path, url, { mode: 0o600 });
  return () => rmSync(path, { force: true });
}

/** A store that was killed leaves its address behind. */
export function publishedAddress(dataDirectory: string): string | undefined {
  const path = join(dataDirectory, FILE);
  return existsSync(path) ? readFileSync(path, 'utf8') : undefined;
}
