import type { ChildProcess } from 'node:child_process';
import { accessSync, constants, mkdirSync } from 'node:fs';
import { messageOf, RowproofError } from '../core/errors';
import { addDemo } from '../operations/setup/demo';
import { createFirstAdmin, type FirstAdmin } from '../operations/setup/first-start';
import { closeStore } from '../store/client';
import { log } from '../store/log';
import { migrate } from '../store/migrate';
import { closeQueue, enqueued, queue } from '../store/queue';
import { dataDirectory, filesDirectory } from '../store/settings';
import { startChild, stopChild } from './children';
import { NO_VERDICT } from './exit-codes';
import { stopOnSignal } from './lifetime';
import { migrationsFolder } from './package-root';
import { loadSecret } from './secret-file';
import { listen } from './site';

export interface ServeFlags {
  port?: string;
  host: string;
  dataDir?: string;
  demo: boolean;
  worker: boolean;
}

const RESTART_PAUSE_MS = 1000;

function readPort(given: string): number {
  if (/^\d{1,5}$/.test(given) && Number(given) <= 65_535) return Number(given);
  throw new RowproofError('INVALID_INPUT', `The port must be a number from 0 to 65535, not "${given}".`);
}

/** The site's bundle and the children read their settings from the environment. */
function prepareEnvironment({ dataDir }: ServeFlags): void {
  const publicUrl = process.env.ROWPROOF_PUBLIC_URL;
  if (publicUrl && !(/^https?:\/\//.test(publicUrl) && URL.canParse(publicUrl))) {
    throw new RowproofError('INVALID_INPUT', 'ROWPROOF_PUBLIC_URL must be an http:// or https:// address.');
  }
  if (dataDir) process.env.ROWPROOF_DATA_DIR = dataDir;
  Object.assign(process.env, {
    ROWPROOF_DATA_DIR: dataDirectory(),
    NODE_ENV: 'production',
    NEXT_TELEMETRY_DISABLED: '1',
  });
  if (publicUrl) process.env.AUTH_URL = new URL(publicUrl).origin;
  try {
    for (const folder of [dataDirectory(), filesDirectory()])
      mkdirSync(folder, { recursive: true, mode: 0o700 });
    accessSync(dataDirectory(), constants.W_OK);
  } catch (error) {
    throw new RowproofError(
      'UNAVAILABLE',
      `Cannot use the data directory ${dataDirectory()}: ${messageOf(error)}.`,
    );
  }
  loadSecret('create');
}

/** Runs the site in this process, with the embedded store and a worker as its children. */
export async function serve(flags: ServeFlags): Promise<void> {
  const port = readPort(flags.port ?? (process.env.PORT || '3000'));
  const site = await listen(flags.host, port);
  prepareEnvironment(flags);
  process.env.ROWPROOF_SITE_ADDRESS = site.address;

  let stopping = false;
  let embedded: ChildProcess | undefined;
  let worker: ChildProcess | undefined;
  const end = stopOnSignal(async () => {
    stopping = true;
    site.server.close().closeAllConnections();
    await stopChild(worker);
    await Promise.allSettled([closeQueue(), closeStore()]);
    await stopChild(embedded);
  });

  async function startStore(): Promise<void> {
    if (!process.env.DATABASE_URL) {
      const { child, ready } = startChild('embedded-store');
      embedded = child;
      process.env.DATABASE_URL = (await ready).url;
      child.once('exit', () => {
        if (!stopping)
          console.error('rowproof: The embedded store stopped, so Rowproof is stopping too. Start it again.');
        end(NO_VERDICT);
      });
    }
    await migrate(migrationsFolder);
    await queue();
  }
  function startWorker(): Promise<unknown> {
    const { child, ready } = startChild('worker');
    worker = child;
    child.once('exit', () => {
      if (stopping) return;
      log.error('The worker stopped, and is being started again');
      setTimeout(() => stopping || void startWorker().catch(() => undefined), RESTART_PAUSE_MS);
    });
    return ready;
  }

  const stored = startStore();
  const started = stored.then(async () => {
    const [admin] = await Promise.all([createFirstAdmin(process.env), flags.worker && startWorker()]);
    // The password is shown before anything else can fail, because it cannot be shown again.
    if (admin) introduce(admin);
    if (admin && flags.demo) await addDemo(admin);
  });
  await Promise.all([started, site.prepare()]);
  enqueued.on('job', () => worker?.connected && worker.send('wake'));
  site.open();
  console.log(`Rowproof is ready at ${site.address}`);
}

function introduce({ email, generatedPassword }: FirstAdmin): void {
  const password = generatedPassword
    ? `${generatedPassword}\n\nThe password is shown only now. Change it under Account.`
    : 'the value of ROWPROOF_ADMIN_PASSWORD';
  console.log(`\nSign in as the first admin:\n\n  Email:    ${email}\n  Password: ${password}\n`);
}
