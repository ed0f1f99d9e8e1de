/** Each fault strikes while a run waits for a lock on its target, and a reconciliation's commit is on its way. */
import { afterAll, describe, expect, test } from 'vitest';
import { createDatabase } from '../../support/databases';
import {
  clearUp,
  createPair,
  expectSound,
  lockItems,
  MANY_FIXES,
  privateServer,
  sessionsOn,
  settled,
} from '../../support/faults';
import { childrenOf, isAlive } from '../../support/processes';
import { startSite, until } from '../../support/site';

const sites = [];
afterAll(async () => {
  await Promise.all(sites.map((site) => site.stop()));
  await clearUp();
});

async function ownSite(settings?) {
  const site = await startSite(settings);
  sites.push(site);
  return site;
}

const childOf = (site, name: string) => childrenOf(site.started).find(({ command }) => command === name);
const gone = (processes) => until('the end of the processes', () => !processes.some(isAlive));
const answering = (api) => until('the site', async () => (await api.send('GET', '/api/me')).status === 200);

async function kill(...processes) {
  for (const { pid } of processes) process.kill(pid, 'SIGKILL');
  await gone(processes);
}

/** `strike` resolves, once the fault is past, to the site that goes on. */
async function survive(site, strike: () => Promise<typeof site>, { callWaits = true } = {}) {
  const [read, fixed] = await Promise.all([createPair(site.admin), createPair(site.admin, MANY_FIXES)]);
  const [scan, fix] = await Promise.all([read.holdRun('target'), fixed.holdReconcile()]);
  // Only a run that started over would see this.
  await read.target.run('UPDATE items SET v = 0 WHERE id = 1');
  const unlock = await lockItems(read.target);
  scan.release();
  const query = await until(
    'the query',
    async () => (await sessionsOn(read.target, { waitingForLock: true }))[0],
  );

  const { admin } = await strike();
  fix.release();
  await until('the end of the old query', async () => !(await sessionsOn(read.target)).includes(query));
  await unlock();

  await answering(admin);
  expect((await admin.finished(scan.jobId)).status).toBe('COMPLETED_WITH_WARNINGS');
  const done = { status: 'COMPLETED', skippedCount: 0 };
  if (callWaits) expect(await fix.answer).toMatchObject({ status: 200, body: done });
  const [reconciliation] = await settled(admin, fixed, 'reconciliations');
  expect(reconciliation).toMatchObject(done);
  expect(reconciliation.updatedCount + reconciliation.resolvedCount).toBe(MANY_FIXES.rows);
  expect(await fixed.target.value('SELECT count(*) FROM items WHERE v <> id')).toBe('0');

  await read.target.run('UPDATE items SET v = 1 WHERE id = 1');
  await Promise.all([expectSound(admin, read), expectSound(admin, fixed)]);
}

describe.concurrent('a run and a reconciliation go on to their exact answers', () => {
  test.each(['worker', 'embedded-store'])('when the %s is killed', async (name) => {
    const site = await ownSite();
    await survive(site, () => kill(childOf(site, name)).then(() => site));
    expect(childrenOf(site.started)).toHaveLength(2);
  });

  test.each(['the site', 'everything'])('when %s is killed and started again at once', async (victim) => {
    const site = await ownSite();
    const children = childrenOf(site.started);
    async function strike() {
      await kill(...(victim === 'everything' ? children : []), site.started.child);
      const again = await ownSite({ dataDirectory: site.dataDirectory });
      await gone(children);
      return again;
    }
    await survive(site, strike, { callWaits: false });
  });

  test('when a PostgreSQL store restarts, and when its connections are cut', async () => {
    const server = await privateServer('postgresql');
    const store = await createDatabase('postgresql', [], { server: server.url });
    const site = await ownSite({ env: { DATABASE_URL: store.url } });
    await survive(site, () => server.restart(store).then(() => site));

    // With the rows locked, each job is sure to be in the middle of a statement.
    await survive(site, async () => {
      await store.run('BEGIN', 'SELECT FROM "Run", "Reconciliation" FOR UPDATE');
      const others = 'FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()';
      await until('both heartbeats', async () => {
        await store.run('SELECT pg_stat_clear_snapshot()');
        return Number(await store.value(`SELECT count(*) ${others} AND wait_event_type = 'Lock'`)) >= 2;
      });
      await store.run(`SELECT pg_terminate_backend(pid) ${others}`, 'COMMIT');
      return site;
    });
  });

  test('when the site is stopped, which finishes its requests and hands its jobs over', async () => {
    const store = await createDatabase('postgresql');
    const env = { DATABASE_URL: store.url, ROWPROOF_DRAIN_SECONDS: '600' };
    const site = await ownSite({ env });
    const children = childrenOf(site.started);
    async function stop(one) {
      one.started.child.kill('SIGTERM');
      await until('a closed port', () => fetch(one.url).then(() => false, Boolean));
    }

    const pair = await createPair(site.admin, MANY_FIXES);
    const { answer, release } = await pair.holdReconcile();
    await stop(site);
    release();
    expect(await answer).toMatchObject({ status: 200, body: { updatedCount: MANY_FIXES.rows } });
    expect(await site.started.exited).toBe(0);
    expect(children.filter(isAlive)).toEqual([]);

    // This time the reconciliation outlasts the wait.
    const { dataDirectory } = site;
    const hasty = await ownSite({ dataDirectory, env: { ...env, ROWPROOF_DRAIN_SECONDS: '0.1' } });
    await expectSound(hasty.admin, pair);
    async function strike() {
      await stop(hasty);
      expect(await hasty.started.exited).toBe(0);
      // Nothing is left to time out, and no retry is spent.
      expect(
        await store.rows(`
          SELECT name, state, retry_count FROM pgboss.job WHERE name IN ('runs', 'reconciliations') AND state <> 'completed'
          UNION ALL SELECT 'lease', NULL, NULL FROM "Slice" WHERE NOT done AND "leaseUntil" IS NOT NULL
          UNION ALL SELECT 'lease', NULL, NULL FROM "Reconciliation" WHERE "leaseUntil" IS NOT NULL ORDER BY 1`),
      ).toEqual([
        ['reconciliations', 'created', '0'],
        ['runs', 'created', '0'],
      ]);
      return ownSite({ dataDirectory, env });
    }
    await survive(hasty, strike, { callWaits: false });
  });
});
