import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { connectorFor } from '../../connectors/registry';
import type { Endpoint } from '../../core/endpoint';
import { invalidField } from '../../core/errors';
import { filesDirectory } from '../../store/settings';

/** Follows links as far as the path exists. */
function realPath(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}

/** Resolves a file's path within the allowed folder, and refuses one that leads out of it. */
export function confined(endpoint: Endpoint): Endpoint {
  if (!connectorFor(endpoint.engine).opensFile) return endpoint;
  const folder = realPath(filesDirectory());
  const path = realPath(resolve(folder, endpoint.database));
  if (path.startsWith(folder.endsWith(sep) ? folder : folder + sep)) return { ...endpoint, database: path };
  throw invalidField(
    'url',
    `A database file must be inside ${folder}. Put it there and give its name, or point ROWPROOF_FILES_DIR at its folder.`,
  );
}
