/** Real database servers on free loopback ports, in a scratch folder that goes when they stop. */
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { createConnection } from 'mysql2/promise';
import pg from 'pg';
import { isRoot, localeEnvironment, mysqlFolder, postgresFolder } from './programs';

export interface Servers {
  /** URLs of an administrator, with no database. */
  mysql: string;
  postgresql: string;
  stop(): Promise<void>;
}

const PASSWORD = 'scratch-Secret-1';
const NOBODY = 65_534;
const run = promisify(execFile);

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

async function waitUntilUp(child: ChildProcess, probe: () => Promise<unknown>): Promise<void> {
  let log = '';
  child.stderr?.on('data', (chunk: Buffer) => (log = (log + chunk.toString()).slice(-4000)));
  for (let attempt = 0; ; attempt++) {
    try {
      await probe();
      return;
    } catch (error) {
      if (child.exitCode !== null || attempt > 600)
        throw new Error(`${child.spawnfile} did not start:\n${log}`, { cause: error });
      await setTimeout(100);
    }
  }
}

/** Uses the servers that the environment names, and starts the others. `cacheMegabytes` sizes their buffers. */
export async function startServers(cacheMegabytes = 256): Promise<Servers> {
  const scratch = mkdtempSync(join(tmpdir(), 'rowproof-servers-'));
  chmodSync(scratch, 0o755);
  const children: ChildProcess[] = [];
  const stopNow = (): void =>
    children.forEach((child) => child.kill(child.spawnfile.endsWith('mysqld') ? 'SIGKILL' : 'SIGQUIT'));
  process.once('exit', stopNow);

  async function startMysql(): Promise<string> {
    const mysqld = join(mysqlFolder(), 'mysqld');
    const common = [
      '--no-defaults',
      `--datadir=${join(scratch, 'mysql')}`,
      ...(isRoot ? ['--user=root'] : []),
    ];
    await run(mysqld, [...common, '--initialize-insecure']);
    const port = await freePort();
    writeFileSync(
      join(scratch, 'init.sql'),
      `CREATE USER admin IDENTIFIED BY '${PASSWORD}';\nGRANT ALL ON *.* TO admin WITH GRANT OPTION;\n`,
    );
    const settings = [
      `port=${port}`,
      'bind-address=127.0.0.1',
      `socket=${join(scratch, 'mysql.sock')}`,
      `init-file=${join(scratch, 'init.sql')}`,
      'mysqlx=0',
      'skip-log-bin',
      'innodb-flush-log-at-trx-commit=0',
      'innodb-doublewrite=0',
      'innodb-flush-method=nosync',
      'max-connections=500',
      `innodb-buffer-pool-size=${cacheMegabytes}M`,
      'innodb-redo-log-capacity=1G',
      'character-set-server=utf8mb4',
      'collation-server=utf8mb4_0900_ai_ci',
    ];
    const child = spawn(mysqld, [...common, ...settings.map((setting) => `--${setting}`)], {
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    children.push(child);
    const url = `mysql://admin:${PASSWORD}@127.0.0.1:${port}`;
    await waitUntilUp(child, async () =>
      (await createConnection({ uri: url, allowPublicKeyRetrieval: true })).end(),
    );
    return url;
  }

  async function startPostgres(certificate: Promise<unknown>): Promise<string> {
    const folder = postgresFolder();
    const home = join(scratch, 'postgres');
    const data = join(home, 'data');
    mkdirSync(home);
    if (isRoot) chownSync(home, NOBODY, NOBODY);
    const as = {
      cwd: home,
      env: { ...process.env, ...localeEnvironment() },
      ...(isRoot ? { uid: NOBODY, gid: NOBODY } : {}),
    };
    writeFileSync(join(home, 'password'), PASSWORD);
    await run(
      join(folder, 'initdb'),
      [
        '-D',
        data,
        '-U',
        'admin',
        '--pwfile=password',
        '-A',
        'scram-sha-256',
        '-E',
        'UTF8',
        '--locale=C',
        '--no-sync',
      ],
      as,
    );
    await certificate;
    for (const name of ['server.crt', 'server.key']) {
      copyFileSync(join(scratch, name), join(data, name));
      chmodSync(join(data, name), 0o600);
      if (isRoot) chownSync(join(data, name), NOBODY, NOBODY);
    }
    const port = await freePort();
    const settings = [
      `port=${port}`,
      'listen_addresses=127.0.0.1',
      'unix_socket_directories=',
      'fsync=off',
      'ssl=on',
      'max_connections=400',
      `shared_buffers=${cacheMegabytes}MB`,
      'max_wal_size=4GB',
    ];
    const child = spawn(
      join(folder, 'postgres'),
      ['-D', data, ...settings.flatMap((setting) => ['-c', setting])],
      { ...as, stdio: ['ignore', 'ignore', 'pipe'] },
    );
    children.push(child);
    const url = `postgresql://admin:${PASSWORD}@127.0.0.1:${port}`;
    await waitUntilUp(child, async () => {
      const client = new pg.Client(`${url}/postgres`);
      await client.connect();
      await client.end();
    });
    return url;
  }

  const selfSign = (): Promise<unknown> =>
    run(
      'openssl',
      [
        'req',
        '-x509',
        '-newkey',
        'rsa:2048',
        '-nodes',
        '-days',
        '2',
        '-subj',
        '/CN=localhost',
        '-keyout',
        'server.key',
        '-out',
        'server.crt',
      ],
      { cwd: scratch },
    );

  const stop = async (): Promise<void> => {
    const exits = children
      .filter((child) => child.exitCode === null && child.signalCode === null)
      .map((child) => once(child, 'exit'));
    stopNow();
    await Promise.all(exits);
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  };

  try {
    const [mysql, postgresql] = await Promise.all([
      process.env.ROWPROOF_TEST_MYSQL_URL ?? startMysql(),
      process.env.ROWPROOF_TEST_POSTGRES_URL ?? startPostgres(selfSign()),
    ]);
    return { mysql, postgresql, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
