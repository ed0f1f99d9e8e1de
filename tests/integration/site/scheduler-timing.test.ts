import { afterAll, beforeAll, expect, test } from 'vitest';
import { createDatabase, dropDatabases, type TestDatabase } from '../../support/databases';
import {
  addJob,
  addOneOff,
  addTables,
  firingsOf,
  firingsWhen,
  QUICK_POLLS,
  runJob,
} from '../../support/scheduler';
import { runCli, type Started, startCli, startSite, until, whenPrinted } from '../../support/site';

let site;
let store: TestDatabase;
let env: object;
const workers: Started[] = [];

async function addWorker(more = {}) {
  const worker = startCli(['worker'], { ...env, ...more });
  workers.push(worker);
  await whenPrinted(worker, /ready/);
}

async function stopWorkers(signal: NodeJS.Signals) {
  for (const { child } of workers) child.kill(signal);
  await Promise.all(workers.splice(0).map(({ exited }) => exited));
}

const disable = ({ id }) => site.admin.ok('PATCH', `/api/jobs/${id}/status`, { enabled: false });

beforeAll(async () => {
  store = await createDatabase('postgresql');
  env = { DATABASE_URL: store.url, ROWPROOF_SECRET: 'a-secret-that-site-and-workers-share', ...QUICK_POLLS };
  site = await startSite({ flags: ['--no-demo', '--no-worker'], env });
  await Promise.all([addWorker(), addWorker()]);
});
afterAll(async () => {
  await Promise.all([stopWorkers('SIGTERM'), site.stop()]);
  await dropDatabases();
});

test('two workers fire a schedule once, and a tick never overlaps the firing before it', async () => {
  const { action, target, runsOf } = await addTables(site.admin, { once: [], held: [] });
  await target.run('BEGIN', 'LOCK TABLE held');
  const once = await addOneOff(site.admin, action(['once']));
  const often = await addJob(site.admin, { ...action(['held']), cron_expression: '* * * * * *' });

  await firingsWhen(site.admin, once, ([first]) => first?.ended_at);
  expect(await firingsWhen(site.admin, often, ([first]) => first?.skipped_count >= 2)).toHaveLength(1);
  await target.run('COMMIT');
  const [first, second] = await firingsWhen(site.admin, often, (firings) => firings.length > 1);
  await disable(often);
  expect(first.ended_at <= second.fired_at).toBe(true);

  const fired = await firingsOf(site.admin, once);
  expect(fired).toMatchObject([{ source: 'schedule', status: 'completed', skipped_count: 0 }]);
  expect(Date.parse(fired[0].fired_at)).toBeGreaterThanOrEqual(Date.parse(once.next_run));
  expect(await runsOf('once')).toHaveLength(1);
  expect(await store.rows('SELECT id FROM "Automation" WHERE "nextRunAt" IS NOT NULL')).toEqual([[once.id]]);
});

test('a tick that fell due while no worker ran fires', async () => {
  const { action } = await addTables(site.admin, { missed: [] });
  await stopWorkers('SIGKILL');
  const missed = await addOneOff(site.admin, action(['missed']));
  await until('the tick to fall due', () => Date.now() > Date.parse(missed.next_run));
  await addWorker();
  expect(await firingsWhen(site.admin, missed, ([first]) => first?.ended_at)).toMatchObject([
    { status: 'completed' },
  ]);
});

test('a run that outlasts the timeout is cancelled and fails its job, however long the poll interval', async () => {
  await stopWorkers('SIGTERM');
  await addWorker({ SCHEDULER_VALIDATION_TIMEOUT_SECONDS: '1.5', SCHEDULER_VALIDATION_POLL_SECONDS: '600' });
  const { action, target, runsOf } = await addTables(site.admin, { held: [] });
  await target.run('BEGIN', 'LOCK TABLE held');
  expect((await runJob(site.admin, await addJob(site.admin, action(['held'])))).message).toContain(
    'timed out after 1.5 seconds',
  );
  expect(await runsOf('held')).toMatchObject([{ status: 'CANCELLED' }]);
  await target.run('COMMIT');

  expect(await runCli(['worker'], { ...env, SCHEDULER_VALIDATION_POLL_SECONDS: 'soon' })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('SCHEDULER_VALIDATION_POLL_SECONDS must be a number of seconds'),
  });
});
