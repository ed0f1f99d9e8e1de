/** Real database servers on free loopback ports, in a scratch folder that goes when they stop. */
import { startMariadb } from './mariadb';
import { startMongodb } from './mongodb';
import { startMysql } from './mysql';
import { startPostgres } from './postgres';
import { createScratch } from './scratch';

const KINDS = {
  mysql: { variable: 'ROWPROOF_TEST_MYSQL_URL', start: startMysql },
  postgresql: { variable: 'ROWPROOF_TEST_POSTGRES_URL', start: startPostgres },
  mariadb: { variable: 'ROWPROOF_TEST_MARIADB_URL', start: startMariadb },
  mongodb: { variable: 'ROWPROOF_TEST_MONGODB_URL', start: startMongodb },
};

export type ServerName = keyof typeof KINDS;
export const serverNames = Object.keys(KINDS) as ServerName[];

/** The URL of each server's administrator, with no database. */
export type Servers<Name extends ServerName> = Record<Name, string> & {
  /** The same URLs, by the variables that name them. */
  environment: Record<string, string>;
  stop(): Promise<void>;
};

/** Uses the servers that the environment names, and starts the others. `cacheMegabytes` sizes their buffers. */
export async function startServers<Name extends ServerName>(
  names: Name[],
  cacheMegabytes = 256,
): Promise<Servers<Name>> {
  const scratch = createScratch();
  const starts = names.map(async (name): Promise<[Name, string]> => {
    const { variable, start } = KINDS[name];
    return [name, process.env[variable] ?? (await start(scratch, cacheMegabytes))];
  });
  try {
    const urls = await Promise.all(starts);
    return {
      ...(Object.fromEntries(urls) as Record<Name, string>),
      environment: Object.fromEntries(urls.map(([name, url]) => [KINDS[name].variable, url])),
      stop: () => scratch.stop(),
    };
  } catch (error) {
    // A server that is still starting would outlive the stop.
    await Promise.allSettled(starts);
    await scratch.stop();
    throw error;
  }
}
