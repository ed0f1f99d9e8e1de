import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { signIn } from '../../../scripts/bench/with-site';
import { createDatabase, type TestDatabase } from '../../support/databases';
import { clearUp, createPair, expectSound, lockItems, sessionsOn } from '../../support/faults';
import { addOneOff, addTables, firingsWhen, QUICK_POLLS } from '../../support/scheduler';
import { ADMIN, type Api, PASSWORD, startCli, startSite, until, whenPrinted } from '../../support/site';

let sites, workers;
let store: TestDatabase;
let one: Api, other: Api;

beforeAll(async () => {
  store = await createDatabase('postgresql');
  const dataDirectory = mkdtempSync(join(tmpdir(), 'rowproof-site-'));
  const env = {
    DATABASE_URL: store.url,
    ROWPROOF_SECRET: 'one secret for all five',
    ROWPROOF_DATA_DIR: dataDirectory,
    ...QUICK_POLLS,
  };
  workers = [1, 2, 3].map(() => startCli(['worker'], env));
  sites = await Promise.all([1, 2].map(() => startSite({ flags: ['--no-worker'], env, dataDirectory })));
  await Promise.all(workers.map((worker) => whenPrinted(worker, /ready/)));
  [one, other] = sites.map(({ admin }) => admin);
});
afterAll(async () => {
  await Promise.all([
    ...workers.map(({ child, exited }) => child.kill() && exited),
    ...sites.map((site) => site.stop()),
  ]);
  await clearUp();
  expect([...workers, ...sites.map(({ started }) => started)].map(({ stderr }) => stderr).join('')).toBe('');
});

test('two sites and three workers that start together make one admin and one demo', async () => {
  expect(sites.filter(({ started }) => started.stdout.includes('first admin'))).toHaveLength(1);
  for (const api of [one, other]) {
    expect((await api.ok('GET', '/api/users')).items).toMatchObject([{ email: ADMIN.email }]);
    const { items } = await api.ok('GET', '/api/pipelines');
    expect(items).toMatchObject([{ name: 'Demo' }]);
    const [{ id: entityId }] = (await api.ok('GET', `/api/pipelines/${items[0].id}/entities`)).items;
    expect((await api.validate({ pipelineId: items[0].id, entityId })).status).toBe(
      'COMPLETED_WITH_WARNINGS',
    );
  }
});

test("one site's cookie and token work on the other, until the user is gone", async () => {
  const cookie = await signIn(one.url, PASSWORD);
  expect(await (await fetch(`${other.url}/api/me`, { headers: { cookie } })).json()).toMatchObject({
    email: ADMIN.email,
  });

  const viewer = Object.assign(await one.addUser('VIEWER'), { url: other.url });
  expect((await viewer.send('GET', '/api/me')).status).toBe(200);
  await one.ok('DELETE', `/api/users/${viewer.id}`);
  expect((await viewer.send('GET', '/api/me')).status).toBe(401);
});

test('a schedule fires once', async () => {
  const { action, runsOf } = await addTables(one, { once: [] });
  const job = await addOneOff(one, action(['once']));
  expect(await firingsWhen(other, job, ([first]) => first?.ended_at)).toMatchObject([
    { status: 'completed', skipped_count: 0 },
  ]);
  expect(await runsOf('once', other)).toHaveLength(1);
});

test('fifty simultaneous starts give one run per entity and five at once; the other site cancels one', async () => {
  const pair = await createPair(one);
  const { pipelineId } = pair.entity;
  const entities = [pair.entity];
  while (entities.length < 10) entities.push(await one.addEntity({ id: pipelineId }));
  await store.run(
    'CREATE TABLE seen (running int)',
    `CREATE FUNCTION see() RETURNS trigger LANGUAGE plpgsql AS $$
     BEGIN INSERT INTO seen SELECT count(*) FROM "Run" WHERE status = 'RUNNING'; RETURN NULL; END $$`,
    'CREATE TRIGGER see AFTER UPDATE ON "Run" EXECUTE FUNCTION see()',
  );
  const unlock = await lockItems(pair.target);
  const siteOf = (index: number) => (index % 2 === 0 ? one : other);
  const answers = await Promise.all(
    Array.from({ length: 50 }, (_, index) =>
      siteOf(index).send('POST', '/data-comparison/runs', entities[Math.floor(index / 5)]),
    ),
  );
  expect(answers.map(({ status }) => status).sort()).toEqual([
    ...Array(10).fill(202),
    ...Array(40).fill(409),
  ]);

  const list = async () => (await other.ok('GET', `/data-comparison/runs?pipelineId=${pipelineId}`)).items;
  const waiting = () => sessionsOn(pair.target, { waitingForLock: true });
  await until('five queries', async () => (await waiting()).length === 5);
  const runs = await list();
  expect(new Set(runs.map(({ entityId }) => entityId)).size).toBe(10);
  expect(runs.map(({ status }) => status).sort()).toEqual([
    ...Array(5).fill('PENDING'),
    ...Array(5).fill('RUNNING'),
  ]);

  const { jobId } = runs.find(({ status }) => status === 'RUNNING');
  const [starter, before] = [answers.findIndex(({ body }) => body.jobId === jobId), await waiting()];
  expect((await siteOf(starter + 1).ok('POST', `/data-comparison/runs/${jobId}/cancel`)).status).toBe(
    'CANCELLED',
  );
  await until(
    'the end of its query',
    async () => (await waiting()).filter((id) => before.includes(id)).length === 4,
  );

  await unlock();
  for (const run of runs)
    expect((await one.finished(run.jobId)).totalDifferences).toBe(run.jobId === jobId ? 0 : 12);
  expect(await store.value('SELECT max(running) FROM seen')).toBe('5');
  await expectSound(other, pair);
});
