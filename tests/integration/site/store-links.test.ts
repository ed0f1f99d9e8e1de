/** What lies between Rowproof and a PostgreSQL store: a link that goes silent, or a pooler. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { afterAll, expect, test } from 'vitest';
import { StoreClient } from '@/lib/store/connection';
import { isStoreOutage } from '@/lib/store/outage';
import { startPgbouncer } from '../../../scripts/servers/pgbouncer';
import { startProxy } from '../../../scripts/servers/proxy';
import { createDatabase, type TestDatabase } from '../../support/databases';
import { clearUp, createPair, expectSound, MANY_FIXES, sessionsOn, settled } from '../../support/faults';
import { runCli, SHORT_LEASE, startCli, startSite, until, whenPrinted } from '../../support/site';

const TIMEOUT = { timeout: 300_000 };
const ROWPROOF_SECRET = 'a secret that the site and its workers share';

const closers: (() => unknown)[] = [];
afterAll(async () => {
  for (const close of closers.reverse()) await close();
  await clearUp();
});

async function start(DATABASE_URL: string, flags: string[] = [], env = {}) {
  const site = await startSite({
    flags: ['--no-demo', ...flags],
    env: { DATABASE_URL, ROWPROOF_SECRET, ...env },
  });
  closers.push(() => site.stop());
  return site;
}

async function startWorker(DATABASE_URL: string) {
  const worker = startCli(['worker'], { DATABASE_URL, ROWPROOF_SECRET, ...SHORT_LEASE });
  closers.push(() => (worker.child.kill('SIGKILL'), worker.exited));
  await whenPrinted(worker, /ready/);
}

async function proxyTo({ url }: TestDatabase) {
  const proxy = await startProxy(url);
  closers.push(() => proxy.close());
  return proxy;
}

test.concurrent.each([
  ['open', 'the same worker'],
  ['open and new', 'another worker'],
] as const)('when %s connections go silent, locks end and %s takes over', TIMEOUT, async (which, who) => {
  const store = await createDatabase('postgresql');
  const proxy = await proxyTo(store);
  const { admin } = await start(store.url, ['--no-worker']);
  await startWorker(proxy.url);
  const pair = await createPair(admin, MANY_FIXES);
  const run = await admin.validate(pair.entity);

  // By now the worker holds the target's rows, and its own row in the store.
  const held = proxy.holdAt('INSERT INTO "WriteBatch"');
  const answer = admin.reconcile(run);
  await held;
  proxy.stall(which);
  const silent = await sessionsOn(pair.target);
  expect(silent).not.toEqual([]);
  await until(
    'the end of its sessions',
    async () => (await sessionsOn(pair.target)).every((id) => !silent.includes(id)),
    30,
  );
  if (who === 'another worker') await startWorker(store.url);

  expect(await answer).toMatchObject({
    status: 200,
    body: { updatedCount: MANY_FIXES.rows, skippedCount: 0 },
  });
  expect(await settled(admin, pair, 'reconciliations')).toMatchObject([{ status: 'COMPLETED' }]);
  expect(await pair.target.value('SELECT count(*) FROM items WHERE v <> id')).toBe('0');
  await expectSound(admin, pair);
});

test.concurrent('a slow statement is waited for up to its limit, and a silent one is not', async () => {
  const proxy = await proxyTo(await createDatabase('postgresql'));
  const client = new StoreClient(
    { connectionString: proxy.url },
    { statement: 3, lock: 3, idle: 3, quiet: 0.2 },
  );
  await client.connect();
  const run = (sql: string) =>
    (client as pg.Client).query(sql).then(
      () => 'answered',
      (error) => error,
    );
  expect(await run('SELECT pg_sleep(1)')).toBe('answered');
  const [slow, silent] = [await run('SELECT pg_sleep(60)'), await (proxy.stall('open'), run('SELECT 1'))];
  expect([slow.code, silent.message]).toEqual(['57014', expect.stringContaining('did not answer in time')]);
  expect([slow, silent].map(isStoreOutage)).toEqual([true, true]);
});

test.concurrent('the store works behind PgBouncer, and leaves nothing on its backends', TIMEOUT, async () => {
  const [store, restored] = [await createDatabase('postgresql'), await createDatabase('postgresql')];
  for (const { name, run } of [store, restored])
    await run(`ALTER DATABASE ${name} SET TimeZone = 'Asia/Tokyo'`);
  const pooler = await startPgbouncer(store.url, 2);
  closers.push(() => pooler.stop());
  const restoredUrl = String(Object.assign(new URL(pooler.url), { pathname: restored.name }));
  const folder = mkdtempSync(join(tmpdir(), 'rowproof-pooled-'));
  closers.push(() => rmSync(folder, { recursive: true }));

  const site = await start(pooler.url, [], { PGOPTIONS: '-c work_mem=1MB' });
  const pair = await createPair(site.admin);
  const run = await site.admin.validate(pair.entity);
  expect((await site.admin.reconcile(run)).body).toMatchObject({ updatedCount: pair.differing.length });
  await expectSound(site.admin, pair);
  // A timestamp that was read or written in the database's own zone would be nine hours out.
  expect(
    await store.value(`SELECT max("endedAt") BETWEEN now() - INTERVAL '1 hour' AND now() FROM "Run"`),
  ).toBe('t');
  expect(Math.abs(Date.now() - Date.parse(run.startedAt))).toBeLessThan(3_600_000);

  const file = join(folder, 'saved');
  expect(await runCli(['backup', file], { DATABASE_URL: pooler.url, ROWPROOF_SECRET })).toMatchObject({
    code: 0,
  });
  expect(await runCli(['restore', file], { DATABASE_URL: restoredUrl, ROWPROOF_SECRET })).toMatchObject({
    code: 0,
  });
  expect(await restored.rows('SELECT id, "endedAt" FROM "Run" ORDER BY 1')).toEqual(
    await store.rows('SELECT id, "endedAt" FROM "Run" ORDER BY 1'),
  );
  await site.stop();

  for (const url of [pooler.url, restoredUrl]) {
    // Two open transactions hold both backends.
    const clients = [new pg.Client(url), new pg.Client(url)];
    for (const client of clients) await client.connect().then(() => client.query('BEGIN'));
    for (const client of clients) {
      const { rows } = await client.query(`
        SELECT name FROM pg_settings WHERE source = 'session' AND setting <> reset_val
        UNION ALL SELECT locktype FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'advisory'
        UNION ALL SELECT name FROM pg_prepared_statements UNION ALL SELECT name FROM pg_cursors`);
      expect(rows).toEqual([]);
    }
    await Promise.all(clients.map((client) => client.end()));
  }
});
