/** Each fault strikes while a run waits for a lock on its target, and a reconciliation for the answer to a commit. */
import { afterAll, expect, test } from 'vitest';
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

/** Each test is several faults in turn, which share a site and its tables. */
const TIMEOUT = { timeout: 600_000 };

const sites = [];
afterAll(async () => {
  await Promise.all(sites.map((site) => site.stop()));
  await clearUp();
});

const gone = (processes) => until('the end of the processes', () => !processes.some(isAlive));

async function kill(...processes) {
  for (const { pid } of processes) process.kill(pid, 'SIGKILL');
  await gone(processes);
}

async function createStage(env = {}) {
  let site;
  async function start(more = {}) {
    site = await startSite({ dataDirectory: site?.dataDirectory, env: { ...env, ...more } });
    sites.push(site);
  }
  await start();
  const [read, fixed] = await Promise.all([createPair(site.admin), createPair(site.admin, MANY_FIXES)]);

  /** `strike` resolves once the fault is past. Then both jobs must reach their exact answers. */
  async function survive(strike: () => Promise<unknown>) {
    const struck = site;
    const [scan, fix] = await Promise.all([
      read.holdRun('target', site.admin),
      fixed.holdReconcile(site.admin),
    ]);
    // Only a run that started over would see this.
    await read.target.run('UPDATE items SET v = 0 WHERE id = 1');
    const unlock = await lockItems(read.target);
    scan.release();
    const waiting = () => sessionsOn(read.target, { waitingForLock: true });
    const query = await until('the query', async () => (await waiting())[0]);

    await strike();
    fix.release();
    await until('the end of the old query', async () => !(await waiting()).includes(query));
    await unlock();

    const { admin } = site;
    await until('the site', async () => (await admin.send('GET', '/api/me')).status === 200);
    const done = { status: 'COMPLETED', skippedCount: 0 };
    if (site === struck) expect(await fix.answer).toMatchObject({ status: 200, body: done });
    const [reconciliation] = await settled(admin, fixed, 'reconciliations');
    expect(reconciliation).toMatchObject(done);
    expect(reconciliation.updatedCount + reconciliation.resolvedCount).toBe(MANY_FIXES.rows);
    expect(await fixed.target.value('SELECT count(*) FROM items WHERE v <> id')).toBe('0');
    expect((await admin.finished(scan.jobId)).status).toBe('COMPLETED_WITH_WARNINGS');

    await read.target.run('UPDATE items SET v = 1 WHERE id = 1');
    await Promise.all([expectSound(admin, read), expectSound(admin, fixed)]);
  }

  return {
    start,
    survive,
    fixed,
    site: () => site,
    children: () => childrenOf(site.started),
    child: (name: string) => childrenOf(site.started).find(({ command }) => command === name),
  };
}

test.concurrent(
  'jobs survive the killing of the worker, the embedded store, the site, and all three',
  TIMEOUT,
  async () => {
    const { survive, start, site, child, children } = await createStage();
    for (const [victim, other] of [
      ['worker', 'embedded-store'],
      ['embedded-store', 'worker'],
    ]) {
      const spared = child(other);
      await survive(() => kill(child(victim)));
      expect(children()).toHaveLength(2);
      expect(children()).toContainEqual(spared);
    }

    await survive(async () => {
      const orphans = children();
      await kill(site().started.child);
      await start();
      await gone(orphans);
    });
    await survive(() => kill(site().started.child, ...children()).then(() => start()));
  },
);

test.concurrent(
  'jobs survive a PostgreSQL store that restarts or cuts its connections, and a site that stops',
  TIMEOUT,
  async () => {
    const server = await privateServer('postgresql');
    const store = await createDatabase('postgresql', [], { server: server.url });
    const { survive, start, site, children, fixed } = await createStage({
      DATABASE_URL: store.url,
      ROWPROOF_DRAIN_SECONDS: '600',
    });
    const first = children();
    expect(first).not.toEqual([]);

    await survive(() => server.restart(store));
    await survive(async () => {
      // With their rows locked, both jobs are sure to be in the middle of a statement.
      await store.run('BEGIN', `SELECT FROM "QueuedJob" WHERE kind IN ('run', 'reconciliation') FOR UPDATE`);
      const others = 'FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()';
      await until('both heartbeats', async () => {
        await store.run('SELECT pg_stat_clear_snapshot()');
        return Number(await store.value(`SELECT count(*) ${others} AND wait_event_type = 'Lock'`)) >= 2;
      });
      await store.run(`SELECT pg_terminate_backend(pid) ${others}`, 'COMMIT');
    });
    expect(children()).toEqual(first);

    // A request in flight is finished.
    const { answer, release } = await fixed.holdReconcile(site().admin);
    site().started.child.kill('SIGTERM');
    await until('a closed port', () => fetch(`${site().url}/api/health`).then(() => false, Boolean));
    release();
    expect(await answer).toMatchObject({ status: 200, body: { updatedCount: MANY_FIXES.rows } });
    expect(await site().started.exited).toBe(0);
    expect(first.filter(isAlive)).toEqual([]);

    // Jobs that outlast the wait are handed over: no lease is left to run out, and no retry is spent.
    await start({ ROWPROOF_DRAIN_SECONDS: '0.1' });
    await expectSound(site().admin, fixed);
    await survive(async () => {
      await site().stop({ keepData: true });
      expect(
        await store.rows(
          `SELECT DISTINCT kind, "workerId", failures FROM "QueuedJob" WHERE kind <> 'sweep' ORDER BY 1`,
        ),
      ).toEqual([
        ['reconciliation', null, '0'],
        ['run', null, '0'],
        ['slice', null, '0'],
      ]);
      await start();
    });
  },
);
