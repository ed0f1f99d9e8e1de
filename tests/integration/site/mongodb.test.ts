import { afterAll, beforeAll, expect, test } from 'vitest';
import { createCollections, dropCollections } from '../../support/collections';
import { createDatabase, dropDatabases } from '../../support/databases';
import { borrowSite } from '../../support/shared-site';
import { runCli, until } from '../../support/site';

let site, source, target, pipeline, entity;

beforeAll(async () => {
  [site, source, target] = await Promise.all([
    borrowSite(),
    createDatabase('postgresql', [
      'CREATE TABLE orders (id int PRIMARY KEY, city text, total numeric(9,2))',
      "INSERT INTO orders VALUES (1, 'Oslo', 1.5), (2, 'Lyon', 2), (3, NULL, 3)",
    ]),
    createCollections({
      orders: [
        { id: 1, address: { city: 'Oslo' }, total: 1.5 },
        { id: 2, address: { city: 'Nice', zip: '06000' }, total: 2 },
        { id: 4, total: 4 },
      ],
    }),
  ]);
  pipeline = await site.admin.addPipeline(source, target);
  entity = await site.admin.addEntity(pipeline, {
    sourceTable: 'orders',
    columnMapping: { city: 'address.city' },
    filter: { clauses: [{ column: 'id', operation: 'Greater', value: '0' }] },
  });
});
afterAll(async () => {
  await site?.stop();
  await Promise.all([dropDatabases(), dropCollections()]);
});

test('the command line takes a URL and a filter', async () => {
  const filters = ['--where-source', '{"id": {"$lt": 3}}', '--where-target', 'id < 3'];
  const flags = ['--map', 'address.city=city', '--map', 'address.zip=', ...filters];
  const { code, stdout } = await runCli(['compare', target.url, source.url, ...flags, '--json']);
  expect([code, JSON.parse(stdout).runs]).toMatchObject([
    1,
    [{ comparisonKey: ['id'], totalDifferences: 1 }],
  ]);
});

test('a generated workflow runs', async () => {
  const { yaml } = await site.admin.ok('GET', `/api/pipelines/${pipeline.id}/workflow`);
  const { id } = await site.admin.ok('POST', '/api/workflows', { pipelineId: pipeline.id, yaml });
  const { tables } = await until('the workflow', () =>
    site.admin.ok('GET', `/api/workflows/${id}`).then((run) => run.endedAt && run),
  );
  expect(tables).toMatchObject([{ error: null, failedRows: 3 }]);
});

test('a run is reconciled into a collection, and undone', async () => {
  const { admin } = site;
  const before = await target.bytes('orders');
  const { body } = await admin.reconcile(await admin.validate(entity));
  expect(body).toMatchObject({ insertedCount: 1, updatedCount: 1, deletedCount: 1, skipped: [] });
  expect(await admin.validate(entity)).toMatchObject({ status: 'COMPLETED' });
  const undone = await admin.ok('POST', `/data-comparison/reconciliations/${body.reconciliationId}/undo`);
  expect(undone).toMatchObject({ restoredCount: 3, skippedCount: 0 });
  expect(await target.bytes('orders')).toEqual(before);
});

test('an entity leaves out a subdocument by its name', async () => {
  const back = await site.admin.addPipeline(target, source, 'Back');
  const added = await site.admin.ok('POST', `/api/pipelines/${back.id}/entities`, {
    sourceTable: 'orders',
    columnMapping: { address: null },
  });
  expect(added.columnMapping).toEqual({ 'address.city': null, 'address.zip': null });
});

test('a workflow validates its rows, and has no metrics', async () => {
  const validate = async (metricsValidation) => {
    const yaml = JSON.stringify({
      validationConfiguration: { schemaValidation: true, metricsValidation, rowValidation: true },
      tables: [
        {
          fullyQualifiedName: 'public.orders',
          sourceWhereClause: 'id < 3',
          targetWhereClause: '{"id": {"$lt": 3}}',
          columnMappings: { city: 'address.city' },
        },
      ],
    });
    const { id } = await site.admin.ok('POST', '/api/workflows', { pipelineId: pipeline.id, yaml });
    const ended = await until('the workflow', async () => {
      const workflow = await site.admin.ok('GET', `/api/workflows/${id}`);
      return !['PENDING', 'RUNNING'].includes(workflow.status) && workflow;
    });
    return ended.tables[0];
  };
  expect(await validate(false)).toMatchObject({ schema: 'WARNING', rows: 'FAILURE', error: null });
  expect(JSON.stringify(await validate(true))).toContain('computes no metrics');
});

test('what needs SQL says so, and a mask covers the fields within it', async () => {
  const { admin } = site;
  const connectionId = pipeline.targetConnectionId;
  const run = await admin.validate(entity);
  const answers = await Promise.all([
    admin.send('POST', '/data-comparison/runs', {
      ...entity,
      queryOptions: { whereConditionTarget: 'id < 3' },
    }),
    admin.send('POST', '/data-comparison/runs', { ...entity, queryOptions: { orderByTarget: 'id' } }),
    admin.send('POST', '/api/apps', { name: 'Checks', connectionId }),
    admin.send('GET', `/data-comparison/runs/${run.jobId}/export?format=sql`),
  ]);
  expect(answers.map(({ status, body }) => [status, /SQL/.test(body.error.message)])).toEqual(
    [400, 400, 400, 409].map((status) => [status, true]),
  );

  await admin.ok('PUT', `/api/connections/${connectionId}/policy`, {
    maskedColumns: [{ table: 'orders', column: 'address', roles: ['VIEWER'] }],
  });
  const shown = async (api) => JSON.stringify(await api.differences(run));
  expect(await shown(admin)).toContain('Nice');
  expect(await shown(await admin.addUser('VIEWER'))).not.toMatch(/Nice|Lyon/);
});
