import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { createDatabase, dropDatabases } from '../../support/databases';
import { childrenOf, isAlive } from '../../support/processes';
import { createItems } from '../../support/shop';
import { runCli, startCli, startSite, until, whenPrinted } from '../../support/site';

afterAll(dropDatabases);

async function ownSite(settings?) {
  const site = await startSite(settings);
  onTestFinished(() => site.stop());
  return site;
}

const EXACT = {
  status: 'COMPLETED_WITH_WARNINGS',
  totalDifferences: 120,
  sourceRowsScanned: 12_000,
  targetRowsScanned: 12_000,
};

test('a first start prints a password once; a busy port and a locked folder get a plain message', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'rowproof-site-'));
  const first = startCli(['serve'], { PORT: '0', ROWPROOF_DATA_DIR: folder });
  onTestFinished(() => void first.child.kill());
  const [, port] = await whenPrinted(first, /ready at http:\/\/localhost:(\d+)/);
  expect(first.stdout).toMatch(/^\nSign in .*\n\n +Email: +admin@example.com\n +Password: \w{20}\n/);
  expect(statSync(join(folder, 'secret')).mode & 0o777).toBe(0o600);

  const busy = await runCli(['serve', '--port', port, '--data-dir', folder]);
  expect(busy).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^rowproof: Port \d+ is already in use[^\n]*\n$/),
  });
  const locked = await runCli(['serve', '--port', '0', '--data-dir', folder]);
  expect(locked).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^rowproof: The data directory .* is in use[^\n]*\n$/),
  });

  const children = childrenOf(first);
  expect(children.map(({ command }) => command).sort()).toEqual(['embedded-store', 'worker']);
  first.child.kill('SIGTERM');
  expect(await first.exited).toBe(0);
  expect(children.filter(isAlive)).toEqual([]);

  const second = await startSite({ dataDirectory: folder });
  expect(second.started.stdout).not.toContain('Password');
  expect((await second.admin.send('GET', '/api/me')).status).toBe(401);
  await second.stop();
  rmSync(folder, { recursive: true, force: true });
});

test('the demo has planted differences of all four types', async () => {
  const { admin } = await ownSite({ flags: [] });
  const {
    items: [{ id: pipelineId }],
  } = await admin.ok('GET', '/api/pipelines');
  const found = {};
  for (const { id, sourceTable } of (await admin.ok('GET', `/api/pipelines/${pipelineId}/entities`)).items) {
    const run = await admin.validate({ pipelineId, entityId: id });
    found[sourceTable] = [
      run.sourceRowsScanned,
      run.missingInTargetCount,
      run.missingInSourceCount,
      run.rowMismatchesCount,
      run.schemaDifferencesCount,
    ];
    expect((await admin.reconcile(run)).body.skippedCount).toBe(run.schemaDifferencesCount);
    expect((await admin.validate({ pipelineId, entityId: id })).totalDifferences).toBe(
      run.schemaDifferencesCount,
    );
  }
  expect(found).toEqual({
    customers: [6, 1, 1, 3, 1],
    big_orders: [20_000, 2, 0, 2, 0],
    text_keys: [7, 1, 1, 1, 0],
  });
});

test('the ranges of one run spread over the workers of a shared store', async () => {
  const store = await createDatabase('postgresql');
  const env = { DATABASE_URL: store.url, ROWPROOF_SECRET: 'one secret for the site and its workers' };
  const site = await ownSite({ flags: ['--no-demo', '--no-worker'], env });
  const workers = [startCli(['worker'], env), startCli(['worker'], env)];
  onTestFinished(() => Promise.all(workers.map(({ child, exited }) => child.kill() && exited)));
  await Promise.all(workers.map((worker) => whenPrinted(worker, /ready/)));

  const { source, target } = await createItems(12_000, 100);
  const entity = await site.admin.addEntity(await site.admin.addPipeline(source, target));
  const jobId = await site.admin.start({
    ...entity,
    options: { fetchSize: 10, parallelism: 1, maxRowsPerSecond: 1500 },
  });
  const { progress } = await site.admin.runWhen(jobId, (run) => run.progress?.secondsLeft > 0);
  expect(progress).toMatchObject({ phase: 'SCANNING', rowsPerSecond: expect.any(Number) });
  await until(
    'two workers',
    async () =>
      (await store.value(`SELECT count(DISTINCT "workerId") FROM "QueuedJob" WHERE kind = 'slice'`)) === '2',
  );
  expect(await site.admin.finished(jobId)).toMatchObject(EXACT);
});

test.each(['ROWPROOF_LOG_LEVEL', 'ROWPROOF_PUBLIC_URL'])(
  'a bad %s stops a site or a worker',
  async (name) => {
    for (const command of [['serve', '--port', '0'], ['worker']]) {
      expect(await runCli(command, { [name]: 'loud' })).toMatchObject({
        code: 2,
        stderr: expect.stringMatching(`^rowproof: ${name} must be .*\n$`),
      });
    }
  },
);

test('a store that this program does not know is refused', async () => {
  const store = await createDatabase('postgresql', [
    'CREATE TABLE _prisma_migrations (migration_name text)',
    "INSERT INTO _prisma_migrations VALUES ('9999_later')",
  ]);
  expect(await runCli(['worker'], { DATABASE_URL: store.url })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('newer Rowproof'),
  });
  expect(await runCli(['worker'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('DATABASE_URL is not set'),
  });
});
