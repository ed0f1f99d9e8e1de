import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { TestDatabase } from './databases';

export const CLI = join(import.meta.dirname, '../../dist/cli.js');
export const PASSWORD = 'a test password';
export const ADMIN = { email: 'admin@example.com', token: 'an-admin-token-of-at-least-32-characters' };

/** For a test that kills a worker. A heartbeat on a busy machine still comes in time. */
export const SHORT_LEASE = { ROWPROOF_LEASE_SECONDS: '3' };

/** The environment without any setting of Rowproof's own. */
const inherited = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(?:ROWPROOF_|DATABASE_URL$|PORT$|SMTP_|SCHEDULER_|AUTH_|FORCE_COLOR)/.test(name),
  ),
);

export interface Started {
  child: ChildProcess;
  stdout: string;
  stderr: string;
  exited: Promise<number | null>;
}

export function startCli(parameters: string[], env = {}): Started {
  // Optimising the embedded store's WebAssembly costs more than a short test gains from it.
  const child = spawn(process.execPath, ['--liftoff-only', CLI, ...parameters], {
    env: { ...inherited, ROWPROOF_LOG_LEVEL: 'warn', ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const started = { child, stdout: '', stderr: '', exited: once(child, 'close').then(([code]) => code) };
  child.stdout.setEncoding('utf8').on('data', (text) => (started.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (started.stderr += text));
  return started;
}

export async function runCli(parameters: string[], env = {}) {
  const started = startCli(parameters, env);
  const code = await started.exited;
  return { code, stdout: started.stdout, stderr: started.stderr };
}

/** Waits for `read` to give something truthy. It asks ever less often, since each answer takes time from what is awaited. */
export async function until<T>(what: string, read: () => T | Promise<T>, seconds = 90): Promise<T> {
  const deadline = Date.now() + seconds * 1000;
  for (let pause = 100; Date.now() < deadline; pause = Math.min(600, pause * 1.4)) {
    const value = await read();
    if (value) return value;
    await setTimeout(pause);
  }
  throw new Error(`Waited in vain for ${what}`);
}

export async function whenPrinted(started: Started, pattern: RegExp) {
  const failure = started.exited.then(
    () => new Error(`It exited early:\n${started.stdout}${started.stderr}`),
  );
  while (!pattern.test(started.stdout)) {
    const event = await Promise.race([once(started.child.stdout, 'data'), failure]);
    if (event instanceof Error) throw event;
  }
  return pattern.exec(started.stdout);
}

/** A REST client with one token. */
export class Api {
  constructor(
    readonly url: string,
    readonly token?: string,
  ) {}

  async send(method: string, path: string, body?: unknown) {
    const headers = {
      'Content-Type': 'application/json',
      ...(this.token && { Authorization: `Bearer ${this.token}` }),
    };
    const response = await fetch(this.url + path, {
      method,
      headers,
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    const text = await response.text();
    return {
      status: response.status,
      text,
      body: response.headers.get('content-type')?.match(/application\/json(?:$|;)/)
        ? JSON.parse(text)
        : undefined,
    };
  }

  /** The body of an answer that must be a success. */
  async ok(method: string, path: string, body?: unknown) {
    const answer = await this.send(method, path, body);
    if (answer.status >= 300) throw new Error(`${method} ${path}: ${answer.status} ${answer.text}`);
    return answer.body;
  }

  async addUser(
    role: string,
    email = `${role.toLowerCase()}-${crypto.randomUUID().slice(0, 6)}@example.com`,
  ) {
    const { id } = await this.ok('POST', '/api/users', { email, password: PASSWORD, role });
    const { token } = await this.ok('POST', `/api/users/${id}/tokens`, { name: 'tests' });
    return Object.assign(new Api(this.url, token), { id, email });
  }

  async addPipeline(source: Pick<TestDatabase, 'url'>, target: Pick<TestDatabase, 'url'>, name = 'Shop') {
    const sourceConnectionId = (
      await this.ok('POST', '/api/connections', { name: `${name} source`, url: source.url })
    ).id;
    const targetConnectionId = (
      await this.ok('POST', '/api/connections', { name: `${name} target`, url: target.url })
    ).id;
    return this.ok('POST', '/api/pipelines', { name, sourceConnectionId, targetConnectionId });
  }

  /** Returns the two ids by which a run names it. */
  async addEntity(pipeline: { id: string }, entity: object = { sourceTable: 'items' }) {
    return {
      pipelineId: pipeline.id,
      entityId: (await this.ok('POST', `/api/pipelines/${pipeline.id}/entities`, entity)).id,
    };
  }

  async start(request: object): Promise<string> {
    return (await this.ok('POST', '/data-comparison/runs', request)).jobId;
  }

  runWhen(jobId: string, reached: (run) => boolean) {
    return until(`the run ${jobId}`, () =>
      this.ok('GET', `/data-comparison/runs/${jobId}`).then((run) => reached(run) && run),
    );
  }

  finished(jobId: string) {
    return this.runWhen(jobId, ({ endedAt }) => endedAt !== null);
  }

  async validate(request: object) {
    const jobId = await this.start(request);
    // No run ends sooner.
    await setTimeout(150);
    return this.finished(jobId);
  }

  /** Resolves to the suite once it has a verdict. */
  async signoff(pipeline: { id: string }, request: object = {}) {
    const { id } = await this.ok('POST', `/api/pipelines/${pipeline.id}/suites`, {
      signoff: true,
      ...request,
    });
    return until('the sign-off', () =>
      this.ok('GET', `/api/suites/${id}`).then((suite) => suite.verdict && suite),
    );
  }

  async differences({ jobId }, query = '') {
    return (await this.ok('GET', `/data-comparison/runs/${jobId}/differences${query}`)).items;
  }

  reconcile({ jobId }, request: object = { reconcileAll: true }) {
    return this.send('POST', `/data-comparison/runs/${jobId}/reconciliation`, request);
  }
}

/** Making an empty embedded store takes seconds, so it is made once and copied. */
async function blankStore() {
  const { dependencies } = JSON.parse(readFileSync(join(import.meta.dirname, '../../package.json'), 'utf8'));
  const cache = join(import.meta.dirname, '../../node_modules/.cache/rowproof');
  const folder = join(cache, `store-${dependencies['@electric-sql/pglite']}`);
  if (existsSync(folder)) return folder;
  mkdirSync(cache, { recursive: true });
  const draft = mkdtempSync(join(cache, 'draft-'));
  const { PGlite } = await import('@electric-sql/pglite');
  await (await PGlite.create(draft)).close();
  if (!existsSync(folder)) renameSync(draft, folder);
  return folder;
}

/** `rowproof serve` from the build, on a free port and in a scratch data directory. */
export async function startSite({
  flags = ['--no-demo'],
  env = {},
  dataDirectory = undefined as string | undefined,
} = {}) {
  if (dataDirectory === undefined) {
    dataDirectory = mkdtempSync(join(tmpdir(), 'rowproof-site-'));
    if (!('DATABASE_URL' in env))
      cpSync(await blankStore(), join(dataDirectory, 'store'), { recursive: true });
  }
  const started = startCli(['serve', '--port', '0', '--data-dir', dataDirectory, ...flags], {
    ROWPROOF_ADMIN_PASSWORD: PASSWORD,
    ROWPROOF_ADMIN_TOKEN: ADMIN.token,
    ...env,
  });
  const [, url] = await whenPrinted(started, /ready at (\S+)/);
  return {
    url,
    dataDirectory,
    started,
    admin: new Api(url, ADMIN.token),
    async stop({ keepData = false } = {}) {
      started.child.kill('SIGTERM');
      await started.exited;
      if (!keepData) rmSync(dataDirectory, { recursive: true, force: true });
    },
  };
}
