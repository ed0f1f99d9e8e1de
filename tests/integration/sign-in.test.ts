import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { TLSSocket } from 'node:tls';
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { connectorFor } from '@/lib/connectors/registry';
import { parseUrl } from '@/lib/connectors/url';
import { createScratch } from '../../scripts/servers/scratch';
import { createCollections, dropCollections } from '../support/collections';
import { createDatabase, dropDatabases } from '../support/databases';
import { certify, postgresMessage, startTlsFront } from '../support/tls-front';

const scratch = createScratch();
const opened = [];
const LIMITS = { rows: 10, bytes: 10_000 };
let postgresql, certificate;

beforeAll(async () => {
  postgresql = await createDatabase('postgresql');
  certificate = await certify(scratch.folder, 'db');
});
afterEach(async () => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  await Promise.all(opened.splice(0).map((one) => one.close()));
});
afterAll(() => Promise.all([dropDatabases(), dropCollections(), scratch.stop()]));

async function open(url: string, changes = {}) {
  const endpoint = { ...parseUrl(url), ...changes };
  const session = await connectorFor(endpoint.engine).open(endpoint, { access: 'read', label: 'Shop' });
  opened.push(session);
  return session;
}

function stubEnvironment(variables: Record<string, string>) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
}

describe("this machine's variables", () => {
  it('change nothing of a PostgreSQL session', async () => {
    const state = async () =>
      (await open(postgresql.url)).queries.run(
        `SELECT current_user, current_database(), (SELECT md5(string_agg(name || setting, '')) FROM pg_settings), backend_type, ssl
         FROM pg_stat_activity JOIN pg_stat_ssl USING (pid) WHERE pid = pg_backend_pid()`,
        LIMITS,
      );
    const plain = await state();
    stubEnvironment({
      PGOPTIONS: '-c search_path=other -c statement_timeout=12345',
      PGREPLICATION: 'database',
      PGSSLMODE: 'verify-full',
      PGSSLNEGOTIATION: 'direct',
      PGUSER: 'other',
      PGDATABASE: 'other',
      PGPASSWORD: 'other',
      PGAPPNAME: 'other',
      PGCLIENTENCODING: 'LATIN1',
      PGCLIENT_ENCODING: 'LATIN1',
      PGBINARY: '1',
      PGPORT: '1',
    });
    expect(await state()).toEqual(plain);
  });

  it('lend no password to a connection that has none', async () => {
    const { password } = parseUrl(postgresql.url);
    const file = join(scratch.folder, '.pgpass');
    writeFileSync(file, `*:*:*:*:${password}\n`, { mode: 0o600 });
    stubEnvironment({ HOME: scratch.folder, PGPASSFILE: file });
    await expect(open(postgresql.url, { password: '' })).rejects.toMatchObject({
      code: 'AUTHENTICATION_FAILED',
    });
    stubEnvironment({ PGPASSWORD: password });
    await expect(open(postgresql.url, { password: '' })).rejects.toMatchObject({
      code: 'AUTHENTICATION_FAILED',
    });
  });

  it.each(['postgresql', 'mysql', 'mongodb'] as const)(
    "cannot turn off the check of %s's certificate",
    async (engine) => {
      const { url } = await (engine === 'mongodb' ? createCollections() : createDatabase(engine));
      vi.spyOn(process, 'emitWarning').mockReturnValue();
      stubEnvironment({ NODE_TLS_REJECT_UNAUTHORIZED: '0' });
      await expect(open(url, { tlsMode: 'verify-ca' })).rejects.toThrow('certificate');
    },
  );

  it("are not told to MongoDB, and turn on no log of the driver's", async () => {
    const { url, db } = await createCollections();
    stubEnvironment({
      MONGODB_LOG_ALL: 'debug',
      MONGODB_LOG_COMMAND: 'debug',
      VERCEL: '1',
      VERCEL_REGION: 'here',
    });
    const logged = vi.spyOn(process.stderr, 'write');
    await (await open(`${url}&appName=${db.databaseName}`)).listTables();
    expect(logged).not.toHaveBeenCalled();
    const greetings = await db.client
      .db('admin')
      .aggregate([
        { $currentOp: { allUsers: true, idleConnections: true } },
        { $match: { appName: db.databaseName } },
      ])
      .toArray();
    expect(new Set(greetings.map(({ clientMetadata }) => clientMetadata.env))).toEqual(new Set([undefined]));
  });
});

describe('channel_binding=require', () => {
  const bound = (url: string) => `${url}?channel_binding=require`;

  it('signs in over TLS, even on loopback, and refuses to go without', async () => {
    const session = await open(bound(postgresql.url));
    const { rows } = await session.queries.run(
      'SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()',
      LIMITS,
    );
    expect(rows).toEqual([['true']]);
    await expect(open(bound(postgresql.url), { tlsMode: 'disable' })).rejects.toThrow('needs TLS');
  });

  it('is refused, with no password sent, by way of a proxy that ends the TLS', async () => {
    const front = Object.assign(await startTlsFront(postgresql.url), { certificate });
    opened.push(front);
    await expect(open(bound(front.url))).rejects.toThrow('without channel binding');
    expect(front.signIns).toBe(0);
    await open(front.url);
    expect(front.signIns).toBe(1);
  });

  const asks = (code: number, rest = '') => postgresMessage('R', `\0\0\0${String.fromCharCode(code)}${rest}`);
  it.each([
    ['asks for the password as it is', [asks(3)]],
    ['asks for its MD5', [asks(5, 'salt')]],
    ['offers binding, and then asks for the password', [asks(10, 'SCRAM-SHA-256-PLUS\0\0'), asks(3)]],
    ['asks for nothing', [Buffer.concat([asks(0), postgresMessage('Z', 'I')])]],
  ])('refuses a server that %s', async (_, answers) => {
    const heard: string[] = [];
    let ended;
    const server = createServer((socket) =>
      socket.once('data', () => {
        socket.write('S');
        const secure = new TLSSocket(socket, {
          isServer: true,
          cert: certificate.cert,
          key: certificate.key,
        });
        ended = new Promise((resolve) => secure.on('error', resolve).on('close', resolve));
        secure.on('data', (chunk) => secure.write(answers[heard.push(String(chunk)) - 1] ?? ''));
      }),
    ).listen(0, '127.0.0.1');
    opened.push(server);
    await once(server, 'listening');
    const url = `postgresql://app:s3cret@127.0.0.1:${server.address().port}/shop`;
    await expect(open(bound(url))).rejects.toThrow('without channel binding');
    await ended;
    expect(heard).toHaveLength(answers.length);
  });
});

it('does not sign in to another issuer in order to stop a MySQL query', async () => {
  const database = await createDatabase('mysql');
  const front = Object.assign(await startTlsFront(database.url), { certificate });
  opened.push(front);
  const session = await open(front.url);
  const sleeper =
    "SELECT MAX(ID) FROM information_schema.PROCESSLIST WHERE DB = DATABASE() AND STATE = 'User sleep'";
  const outcome = session.queries.run('SELECT SLEEP(30)', LIMITS).catch((error) => error.code);
  await expect.poll(() => database.value(sleeper), { timeout: 30_000 }).not.toBeNull();
  const id = await database.value(sleeper);
  Object.assign(front, { certificate: await certify(scratch.folder, 'db'), signIns: 0 });
  await session.close();
  expect([await outcome, front.signIns]).toEqual(['CONNECTION_FAILED', 0]);
  // The server may have noticed by itself that its client is gone.
  await database.run(`KILL ${id}`).catch(() => undefined);
});
