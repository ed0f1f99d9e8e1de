import { stat } from 'node:fs/promises';
import { at } from '../../core/at';
import type { Witness } from '../connector';
import { fileHome } from '../shared/file-home';
import type { SqliteLink } from './link';

/** The file's own change counter is not read: closing a file drops every lock that this process has on it. */
async function stateOf(path: string): Promise<string | undefined> {
  const file = await stat(path).catch(() => undefined);
  // A reader creates an empty log.
  return file?.size ? `${file.size} bytes, modified ${file.mtime.toISOString()}` : undefined;
}

export function witnessOf(link: SqliteLink): Witness {
  return {
    async mark() {
      const { file } = at(link.query<{ file: string }>('PRAGMA database_list'), 0);
      const [own = 'empty', log] = [await stateOf(file), await stateOf(`${file}-wal`)];
      return {
        identity: `device and inode ${await fileHome(file)}`,
        logPosition: log ? `${own}; WAL ${log}` : own,
        gauges: {},
      };
    },
    wasWritten: async (before, after) => before.logPosition !== after.logPosition,
  };
}
