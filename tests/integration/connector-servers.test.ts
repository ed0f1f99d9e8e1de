import { createServer } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { rootCertificates } from 'node:tls';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { connect as connectMysql } from '@/lib/connectors/mysql/link';
import { connect as connectPostgresql } from '@/lib/connectors/postgresql/link';
import { connectorFor } from '@/lib/connectors/registry';
import { parseUrl } from '@/lib/connectors/url';
import { defaultDataType } from '@/lib/core/rules/data-types';
import { createDatabase, dropDatabases, series } from '../support/databases';

const opened = [];
afterEach(() => Promise.all(opened.splice(0).map((session) => session.close())));
afterAll(dropDatabases);

async function open(database, changes = {}) {
  const endpoint = { ...parseUrl(database.url), ...changes };
  const session = await connectorFor(database.engine).open(endpoint, { access: 'read', label: 'Shop' });
  opened.push(session);
  return session;
}
const describeTable = async (session, name) => session.describeTable(await session.findTable(name));
const ONE_ROW = ['CREATE TABLE one (id int PRIMARY KEY)', 'INSERT INTO one VALUES (1)'];

async function closedPort() {
  const server = createServer();
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

const RUNNING_ON_MYSQL =
  'SELECT COUNT(*) FROM information_schema.PROCESSLIST WHERE DB = DATABASE() AND INFO IS NOT NULL AND ID <> CONNECTION_ID()';

const servers = {
  mysql: {
    encrypted:
      "(SELECT VARIABLE_VALUE FROM performance_schema.session_status WHERE VARIABLE_NAME = 'Ssl_cipher') <> ''",
    sleep: 'SLEEP(600) = 0',
    running: RUNNING_ON_MYSQL,
  },
  mariadb: {
    encrypted:
      "(SELECT VARIABLE_VALUE FROM information_schema.SESSION_STATUS WHERE VARIABLE_NAME = 'SSL_CIPHER') <> ''",
    sleep: 'SLEEP(600) = 0',
    running: RUNNING_ON_MYSQL,
  },
  postgresql: {
    encrypted: '(SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid())',
    sleep: 'pg_sleep(600) IS NULL',
    running:
      "SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database() AND state = 'active' AND application_name = 'rowproof'",
  },
};

describe.each(Object.entries(servers))('a %s server', (engine, { encrypted, sleep, running }) => {
  let database;
  beforeAll(async () => void (database = await createDatabase(engine, ONE_ROW)));
  const expectRunning = (count) =>
    expect.poll(() => database.value(running), { timeout: 30_000 }).toBe(count);

  it('that refuses the password is named, and the password is not', async () => {
    const error = await open(database, { password: 'not-the-password' }).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: 'AUTHENTICATION_FAILED', message: expect.stringMatching(/^Shop: /) });
    expect(error.message).not.toContain('not-the-password');
  });

  it('that does not listen is named by its address', async () => {
    const port = await closedPort();
    const error = await open(database, { host: '127.0.0.1', port }).catch((thrown) => thrown);
    expect(error.code).toBe('CONNECTION_FAILED');
    expect(error.message).toContain(`Shop: cannot connect to 127.0.0.1:${port}: the connection was refused`);
    expect(error.message).not.toContain(parseUrl(database.url).password);
  });

  it.each([
    ['auto', 0],
    ['disable', 0],
    ['require', 1],
  ])('is reached on loopback with TLS mode %s', async (tlsMode, count) => {
    const session = await open(database, { tlsMode });
    expect(await session.count(await describeTable(session, 'one'), encrypted)).toBe(count);
  });

  it.each([
    { tlsMode: 'verify-ca' },
    { tlsMode: 'verify-full' },
    { tlsMode: 'auto', tlsCa: rootCertificates[0] },
  ])('is refused under $tlsMode when no trusted authority signed its certificate', async (changes) => {
    await expect(open(database, changes)).rejects.toMatchObject({
      code: 'CONNECTION_FAILED',
      message: expect.stringMatching(/^Shop: .*certificate/),
    });
  });

  it('gives tables of another schema by their qualified name', async () => {
    const schema = engine === 'postgresql' ? 'archive' : (await createDatabase(engine)).name;
    if (engine === 'postgresql') await database.run('CREATE SCHEMA archive');
    await database.run(`CREATE TABLE ${schema}.one (other int PRIMARY KEY)`);
    const session = await open(database);
    expect(await describeTable(session, `${schema}.one`)).toMatchObject({
      label: `${schema}.one`,
      primaryKey: ['other'],
    });
    expect((await describeTable(session, 'one')).primaryKey).toEqual(['id']);
    expect((await describeTable(await open(database, { schema }), 'one')).primaryKey).toEqual(['other']);
  });

  it.each(['disable', 'require'])(
    'stops a running query when the session closes (TLS: %s)',
    async (tlsMode) => {
      const session = await open(database, { tlsMode });
      const outcome = session.count(await describeTable(session, 'one'), sleep).catch((error) => error.name);
      await expectRunning('1');
      await session.close();
      expect(await outcome).toBe('RowproofError');
      await expectRunning('0');
    },
  );

  it('stops a scan that its reader leaves', async () => {
    await database.run(
      'CREATE TABLE many (id int PRIMARY KEY)',
      `INSERT INTO many ${series(engine, 1000, 'n')}`,
      "CREATE VIEW endless AS SELECT repeat('x', 20000) AS filler FROM many a, many b",
    );
    const session = await open(database);
    const table = await describeTable(session, 'endless');
    let rows = 0;
    for await (const batch of session.scan(
      { table, fields: [{ column: table.columns[0] }], key: [] },
      {},
      'any',
    )) {
      rows = batch.rows;
      break;
    }
    expect(rows).toBeGreaterThan(0);
    await expectRunning('0');
  });
});

it("checks PostgreSQL's certificate against a given authority, and its name only under verify-full", async () => {
  const database = await createDatabase('postgresql');
  const tlsCa = await database.value("SELECT pg_read_file(current_setting('ssl_cert_file'))");
  const reach = async (host, tlsMode) => (await open(database, { host, tlsMode, tlsCa })).describeServer();
  expect(await reach('127.0.0.1', 'verify-ca')).toContain('PostgreSQL');
  expect(await reach('localhost', 'verify-full')).toContain('PostgreSQL');
  await expect(reach('127.0.0.1', 'verify-full')).rejects.toThrow(/does not match/);
});

it.each([
  ['mysql', 'that the server has not cached', ''],
  ['mysql', 'that requires TLS', 'REQUIRE SSL'],
  ['mariadb', 'that requires TLS', 'REQUIRE SSL'],
])('signs in to a %s account %s', async (engine, _, requirement) => {
  const database = await createDatabase(engine, ONE_ROW);
  const user = database.name;
  await database.run(
    `CREATE USER ${user} IDENTIFIED BY 'p@ss/word' ${requirement}`,
    `GRANT SELECT ON ${database.name}.* TO ${user}`,
    'FLUSH PRIVILEGES',
  );
  try {
    const session = await open(database, { user, password: 'p@ss/word' });
    expect(await session.count(await describeTable(session, 'one'))).toBe(1);
  } finally {
    await database.run(`DROP USER ${user}`);
  }
});

it.each([
  ['mysql', "enum('b','a')", true],
  ['mysql', 'varchar(512) CHARACTER SET latin1', true],
  ['mysql', 'varchar(513)', false],
  ['mysql', 'varchar(768) COLLATE utf8mb4_0900_bin', true],
  ['mysql', 'varchar(769) COLLATE utf8mb4_0900_bin', false],
  ['mysql', 'tinytext', false],
  ['mysql', 'year', false],
  ['postgresql', 'varchar(9)', true],
  ['postgresql', 'money', false],
])('suggests an index for %s %s only if it would serve', async (engine, type, serves) => {
  const database = await createDatabase(engine, [`CREATE TABLE one (k ${type})`]);
  const session = await open(database);
  const table = await describeTable(session, 'one');
  const sql = session.suggestIndex({ table, fields: [{ column: table.columns[0] }], key: [0] });
  if (sql) await database.run(sql);
  expect((await describeTable(session, 'one')).indexes).toMatchObject(
    serves ? [{ columns: ['k'], orderedColumns: 1 }] : [],
  );
});

it.each([
  ['mysql', ["CREATE TABLE one (size enum('s', 'l'), name varchar(9))"]],
  ['postgresql', ["CREATE TYPE size AS ENUM ('s', 'l')", 'CREATE TABLE one (size size, name varchar(9))']],
])('takes an enum of %s for a select column', async (engine, statements) => {
  const { columns } = await describeTable(await open(await createDatabase(engine, statements)), 'one');
  expect(columns.map(defaultDataType)).toEqual(['select', 'text']);
});

it.each([
  ['mysql', connectMysql, 'SET wait_timeout = 1'],
  ['postgresql', connectPostgresql, "SET idle_session_timeout = '1s'"],
])('keeps a whole answer when %s hangs up on its slow reader', async (engine, connect, setting) => {
  const database = await createDatabase(engine, ONE_ROW);
  const { columns } = await describeTable(await open(database), 'one');
  const link = await connect(parseUrl(database.url), { access: 'read', label: 'Shop' });
  opened.push(link);
  await link.execute(setting);
  let rows = 0;
  for await (const batch of link.rows('SELECT id FROM one', [{ column: columns[0] }])) {
    rows += batch.rows;
    await setTimeout(1500);
  }
  expect(rows).toBe(1);
  await expect(link.execute('SELECT 1')).rejects.toThrow('Shop');
});
