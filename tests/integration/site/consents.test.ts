import { afterAll, beforeAll, expect, test } from 'vitest';
import { accountOn } from '../../support/accounts';
import { createDatabase, dropDatabases } from '../../support/databases';
import { addJob, addTables, runJob } from '../../support/scheduler';
import { borrowSite } from '../../support/shared-site';
import { runCli } from '../../support/site';
import { runWorkflow } from '../../support/workflow-levels';
import { startPostgres } from '../../../scripts/servers/postgres';
import { createScratch } from '../../../scripts/servers/scratch';

const scratch = createScratch();
let site: Awaited<ReturnType<typeof borrowSite>>;
let publisher: string;

beforeAll(async () => {
  [site, publisher] = await Promise.all([
    borrowSite(),
    startPostgres(scratch, 16, { more: ['wal_level=logical'] }),
  ]);
});
afterAll(() => site.stop().then(dropDatabases).finally(scratch.stop));

const TABLE = 'CREATE TABLE items (id int PRIMARY KEY, v int)';

test('a filtered account has a verdict only on its visible rows, on every path', async () => {
  const api = site.admin;
  const filled = [TABLE, 'INSERT INTO items VALUES (1, 1), (2, 2)'];
  const policy = ['ALTER TABLE items ENABLE ROW LEVEL SECURITY', 'CREATE POLICY one ON items USING (id = 1)'];
  const source = await accountOn(
    await createDatabase('postgresql', [...filled, ...policy]),
    'SELECT ON items',
  );
  const target = await createDatabase('postgresql', filled);
  const pipeline = await api.addPipeline(source, target, 'Filtered');
  const entity = await api.addEntity(pipeline);

  expect(await api.validate(entity)).toMatchObject({ status: 'FAILED', errorCode: 'ROWS_HIDDEN' });
  const run = await api.validate({ ...entity, options: { visibleRowsOnly: true } });
  expect(run).toMatchObject({ scope: { filtered: true }, missingInSourceCount: 1 });
  expect((await api.reconcile(run)).body).toMatchObject({ deletedCount: 0, skippedCount: 1 });

  const compare = (...flags: string[]) => runCli(['compare', source.url, target.url, '--json', ...flags]);
  const [refused, scoped] = await Promise.all([compare(), compare('--visible-rows-only')]);
  expect([refused.code, scoped.code, JSON.parse(scoped.stdout).runs[0].scope.filtered]).toEqual([2, 1, true]);

  const { tables } = await runWorkflow(api, pipeline, {
    tables: [false, true].map((visibleRowsOnly) => ({
      fullyQualifiedName: 'items',
      targetWhereClause: 'id = 1',
      sourceWhereClause: 'id > 0',
      validationConfiguration: { rowValidation: true, visibleRowsOnly },
    })),
  });
  expect(tables.map(({ overall }) => overall)).toEqual(['FAILURE', 'SUCCESS']);
});

test('a subscriber is written to only with the choice, over REST and MCP and by a schedule', async () => {
  const api = site.admin;
  const { target, pipeline, ids, action } = await addTables(api, {
    items: ['UPDATE items SET v = 0 WHERE id = 1'],
  });
  const feed = await createDatabase('postgresql', [TABLE, 'CREATE PUBLICATION shop FOR TABLE items'], {
    server: publisher,
  });
  const held = () => target.value('SELECT v FROM items WHERE id = 1');
  const run = await api.validate({ pipelineId: pipeline.id, entityId: ids.items });
  const { reconciliationId } = (await api.reconcile(run)).body;
  const undo = (body?: object) =>
    api.send('POST', `/data-comparison/reconciliations/${reconciliationId}/undo`, body);

  await target.run(
    `CREATE SUBSCRIPTION feed CONNECTION '${feed.url}' PUBLICATION shop WITH (copy_data = false)`,
  );
  try {
    const refused = { status: 409, body: { error: { code: 'REPLICA_TARGET' } } };
    expect(await undo()).toMatchObject(refused);
    expect((await undo({ allowReplicaTarget: true })).body.restoredCount).toBe(1);
    expect(await api.reconcile(run)).toMatchObject(refused);

    const job = (more: object) =>
      addJob(api, action(['items'], { validation_reconcile: true, settle_seconds: 0, ...more }));
    expect((await runJob(api, await job({}))).message).toContain('allow_replica_target');
    expect(await held()).toBe('0');
    expect(await runJob(api, await job({ name: 'Allowed', allow_replica_target: true }))).toMatchObject({
      status: 'completed',
    });
    expect(await held()).toBe('1');

    await target.run('UPDATE items SET v = 0 WHERE id = 1');
    const given = { job_id: run.jobId, reconcile_all: true, allow_replica_target: true };
    const answer = await fetch(`${site.url}/mcp`, {
      method: 'POST',
      headers: {
        Authorization: `Bearer ${api.token}`,
        'Content-Type': 'application/json',
        Accept: 'application/json, text/event-stream',
      },
      body: JSON.stringify({
        jsonrpc: '2.0',
        id: 1,
        method: 'tools/call',
        params: { name: 'reconcile_data_comparison_differences', arguments: given },
      }),
    });
    expect([await answer.text(), await held()]).toEqual([expect.stringContaining('"isError":false'), '1']);
  } finally {
    await target.run('DROP SUBSCRIPTION feed');
  }
});
