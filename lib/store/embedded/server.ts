import { once } from 'node:events';
import { existsSync, renameSync, rmSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { log } from '../log';
import { randomSecret } from '../secrets';
import { createBridge, turnTaker } from './bridge';
import { lockDataDirectory } from './lock';

/** The embedded server has no background processes, so it is tidied from here. */
const UPKEEP_MS = 5 * 60_000;

export interface EmbeddedStore {
  url: string;
  stop(): Promise<void>;
}

/** Given the URL of a store that died, it takes that one's place, so that its clients need only connect again. */
export async function startEmbeddedStore(dataDirectory: string, formerUrl?: string): Promise<EmbeddedStore> {
  const unlock = lockDataDirectory(dataDirectory);
  const folder = join(dataDirectory, 'store');
  if (!existsSync(folder)) {
    // It gets its name only once it is whole, so an interrupted first start leaves nothing to trip over.
    const draft = `${folder}.new`;
    rmSync(draft, { recursive: true, force: true });
    await (await PGlite.create(draft)).close();
    renameSync(draft, folder);
  }
  const { password, port } = formerUrl ? new URL(formerUrl) : { password: randomSecret(24), port: 0 };
  const takeTurn = turnTaker();
  // Clients that come while the database is recovering wait for their turn.
  const open = await takeTurn();
  const database = new PGlite(folder);
  const server = createBridge(database, password, takeTurn).listen(Number(port), '127.0.0.1');
  await once(server, 'listening');
  // With one backend, memory for sorting a whole run's differences is taken only once.
  await database.exec("SET TimeZone = 'UTC'; SET work_mem = '32MB'");
  open();

  async function tidy(): Promise<void> {
    const release = await takeTurn();
    try {
      await database.exec('VACUUM (ANALYZE)');
      await database.exec('CHECKPOINT');
    } catch (error) {
      log.error({ err: error }, 'The embedded store could not be tidied');
    } finally {
      release();
    }
  }
  const upkeep = setInterval(() => void tidy(), UPKEEP_MS);

  return {
    url: `postgresql://postgres:${password}@127.0.0.1:${(server.address() as AddressInfo).port}/postgres`,
    async stop() {
      clearInterval(upkeep);
      server.close();
      await takeTurn();
      await database.close();
      unlock();
    },
  };
}
