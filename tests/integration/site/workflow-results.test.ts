import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import {
  createDatabase,
  dropDatabases,
  type Engine,
  series,
  type TestDatabase,
} from '../../support/databases';
import { borrowSite } from '../../support/shared-site';
import { type Api } from '../../support/site';
import { ALL_LEVELS, runWorkflow } from '../../support/workflow-levels';

let site, admin: Api, pipeline, source: TestDatabase, target: TestDatabase;

const run = (entry: object, root: object = {}, api = admin) =>
  runWorkflow(api, pipeline, { ...ALL_LEVELS, ...root, tables: [entry] });
const tableOf = async (entry: object, root: object = {}) => (await run(entry, root)).tables[0];
const read = (workflow, part = '', api = admin) =>
  api.ok('GET', `/api/workflows/${workflow.id}/tables/0${part}`);

async function addTable(name: string, databases = [source, target]) {
  for (const database of databases) {
    const engine: Engine = database.engine;
    await database.run(
      `CREATE TABLE ${name} (id int PRIMARY KEY, label varchar(20), secret varchar(20), updated ${engine === 'mysql' ? 'datetime' : 'timestamp'})`,
      `INSERT INTO ${name} ${series(engine, 100, "n, 'label', 'hush', '2024-06-01 00:00:00'")}`,
    );
  }
  return { fullyQualifiedName: name, targetPartitionSizeRows: 20 };
}

beforeAll(async () => {
  [site, source, target] = await Promise.all([
    borrowSite(),
    createDatabase('mysql'),
    createDatabase('postgresql'),
  ]);
  ({ admin } = site);
  pipeline = await admin.addPipeline(source, target);
});
afterAll(() => dropDatabases().finally(() => site.stop()));

test('a bad object fails alone, and no table without a verdict passes', async () => {
  for (const name of ['fine', 'emptied']) await addTable(name);
  await addTable('lonely', [source]);
  await target.run('DELETE FROM emptied');
  const names = ['fine', 'absent', 'lonely', 'emptied'];
  const objects = [
    ...names.map((name) => ({ fullyQualifiedName: name })),
    { fullyQualifiedName: 'fine', sourceWhereClause: 'nonsense' },
  ];
  const workflow = await runWorkflow(admin, pipeline, { objects });
  expect(workflow).toMatchObject({
    status: 'COMPLETED_WITH_WARNINGS',
    counts: { passed: 1, failed: 2, errors: 2 },
  });
  expect(workflow.tables).toMatchObject([
    {
      schema: 'SUCCESS',
      metrics: 'SUCCESS',
      rows: null,
      overall: 'SUCCESS',
      partitions: { total: 1, validated: 1, notValidated: 0 },
    },
    { schema: 'NOT_VALIDATED', overall: 'FAILURE', errorCode: 'TABLE_NOT_FOUND' },
    { schema: 'FAILURE', overall: 'FAILURE', errorCode: 'TARGET_TABLE_MISSING' },
    {
      metrics: 'FAILURE',
      overall: 'FAILURE',
      error: null,
      notes: [expect.stringContaining('target is empty')],
    },
    { metrics: 'NOT_VALIDATED', overall: 'FAILURE', error: expect.stringContaining('nonsense') },
  ]);

  const yaml = JSON.stringify({
    tables: [{ fullyQualifiedName: 'fine', sourceWhereClause: '1 = 1; DROP TABLE fine' }],
  });
  expect(await admin.send('POST', '/api/workflows', { pipelineId: pipeline.id, yaml })).toMatchObject({
    status: 400,
  });
});

test('row differences open as a run with causes, and a reconcile spares the adjusted columns', async () => {
  const entry = await addTable('fixable');
  await target.run(
    "UPDATE fixable SET secret = 'HUSH'",
    "UPDATE fixable SET label = 'LABEL' WHERE id % 10 = 0",
    "UPDATE fixable SET secret = 'other' WHERE id IN (10, 11)",
    'DELETE FROM fixable WHERE id = 55',
    'INSERT INTO fixable (id) VALUES (500)',
  );
  for (const adjusted of [
    { acceptedTransformations: [{ column: 'secret', sourceValue: 'hush', targetValue: 'HUSH' }] },
    { validationCustomNormalizationRules: [{ column: 'secret', sourceExpression: 'UPPER({{ col_name }})' }] },
  ]) {
    await target.run("UPDATE fixable SET label = 'LABEL' WHERE id % 10 = 0");
    const { runId: jobId, failedRows } = await tableOf({ ...entry, ...adjusted });
    const stored = await admin.finished(jobId);
    expect(stored).toMatchObject({
      entityId: null,
      status: 'COMPLETED_WITH_WARNINGS',
      rowMismatchesCount: 11,
      totalDifferences: failedRows,
    });
    const causes = await admin.ok('GET', `/data-comparison/runs/${jobId}/causes`);
    expect(causes.items).toContainEqual(
      expect.objectContaining({ cause: 'LETTER_CASE', column: 'label', count: 10 }),
    );

    const { body } = await admin.reconcile({ jobId });
    expect(body.skipped.map(({ reason }) => reason)).toEqual(
      Array(2).fill(expect.stringContaining('covers "secret"')),
    );
    expect(await target.rows('SELECT label, secret, count(*) FROM fixable GROUP BY 1, 2 ORDER BY 3')).toEqual(
      [
        ['label', 'other', '2'],
        ['label', 'HUSH', '97'],
      ],
    );
  }
});

test('no insert copies a column that is normalized but not compared, in a generated file either', async () => {
  const entry = await addTable('scrubbed');
  await target.run("UPDATE scrubbed SET secret = 'XXX'", 'DELETE FROM scrubbed WHERE id = 1');
  const rules = [{ column: 'secret', sourceExpression: "'XXX'" }];
  const tables = [
    await tableOf({ ...entry, columnSelectionList: ['label'], validationCustomNormalizationRules: rules }),
  ];
  for (const settings of [
    { fieldFunctions: { secret: { type: 'StaticStr', value: 'XXX' } } },
    { columnMapping: { secret: null } },
  ])
    await admin.addEntity(pipeline, { sourceTable: 'scrubbed', ...settings });
  const generated = parse((await admin.ok('GET', `/api/pipelines/${pipeline.id}/workflow`)).yaml);
  for (const drafted of generated.tables.slice(0, 2)) tables.push(await tableOf(drafted));

  for (const { runId: jobId } of tables)
    expect((await admin.reconcile({ jobId })).body.skipped).toMatchObject([
      { reason: expect.stringContaining('covers "secret"') },
    ]);
  expect(await target.value('SELECT count(*) FROM scrubbed')).toBe('99');
});

test('early stopping keeps maxFailedRowsNumber rows, and may leave partitions not validated', async () => {
  const entry = { ...(await addTable('wrong')), targetPartitionSizeRows: 5 };
  await target.run("UPDATE wrong SET label = 'other'");
  const stopping = (settings: object) =>
    tableOf(entry, {
      validationConfiguration: {
        rowValidation: true,
        metricsValidation: false,
        maxFailedRowsNumber: 3,
        ...settings,
      },
    });

  const usual = await stopping({});
  expect(usual).toMatchObject({ rows: 'FAILURE', failedRows: 3, partitions: { validated: 20 } });
  expect(await admin.finished(usual.runId)).toMatchObject({
    totalDifferences: 3,
    errorCode: 'DIFFERENCE_LIMIT_REACHED',
  });
  const early = await stopping({ earlyStoppingForRowHashing: true });
  expect(early).toMatchObject({ rows: 'FAILURE', failedRows: 3 });
  expect(early.partitions.notValidated).toBeGreaterThan(10);
  expect(await stopping({ earlyStoppingForCellByCellComparison: false })).toMatchObject({ failedRows: 100 });
});

test('inferred keys are reused until the table has a better one', async () => {
  const entry = await addTable('keyed');
  const keys = async () => (await read(await run(entry))).indexColumns;
  expect(await keys()).toEqual(['id']);
  await source.run('ALTER TABLE keyed DROP PRIMARY KEY');
  expect(await keys()).toEqual(['id']);
  await source.run('ALTER TABLE keyed ADD PRIMARY KEY (id, label)');
  expect(await keys()).toEqual(['id', 'label']);
});

describe('incremental validation', () => {
  const outcome = async (entry: object) => {
    const { overall, partitions } = await tableOf(entry);
    return `${overall} ${partitions.validated}/${partitions.total}`;
  };
  const onBoth = (sql: string) => Promise.all([source.run(sql), target.run(sql)]);

  test('a watermark sees edits that move it, deletes, and rows beyond the old range, on both sides', async () => {
    const entry = {
      ...(await addTable('marked')),
      synchronization: { strategy: 'watermark', watermarkColumn: 'UPDATED' },
    };
    expect(await outcome(entry)).toBe('SUCCESS 5/5');
    await target.run("UPDATE marked SET label = 'unseen' WHERE id = 1");
    expect(await run(entry)).toMatchObject({
      status: 'COMPLETED',
      tables: [
        {
          metrics: 'NOT_VALIDATED',
          rows: 'NOT_VALIDATED',
          overall: 'NOT_VALIDATED',
          notes: expect.arrayContaining([expect.stringContaining('is not seen')]),
        },
      ],
    });
    await onBoth("UPDATE marked SET updated = '2020-01-01 00:00:00' WHERE id = 50");
    expect(await outcome(entry)).toBe('SUCCESS 1/5');

    await target.run('DELETE FROM marked WHERE id = 30');
    await source.run(
      'DELETE FROM marked WHERE id = 99',
      "INSERT INTO marked VALUES (1000, 'label', 'hush', '2024-06-01 00:00:00')",
    );
    expect(await outcome(entry)).toBe('FAILURE 2/5');
    expect(await outcome(entry)).toBe('FAILURE 2/5');
    expect(await outcome({ ...entry, targetPartitionSizeRows: 50 })).toBe('FAILURE 2/2');
  });

  test('a watermark sees rows replaced by others whose keys have the same sum', async () => {
    const entry = {
      ...(await addTable('replaced')),
      synchronization: { strategy: 'watermark', watermarkColumn: 'updated' },
    };
    await onBoth('DELETE FROM replaced WHERE id IN (3, 6, 93, 96)');
    expect(await outcome(entry)).toBe('SUCCESS 5/5');
    await source.run('UPDATE replaced SET id = 3 * id - 9 WHERE id IN (4, 5)');
    await target.run('UPDATE replaced SET id = 3 * id - 189 WHERE id IN (94, 95)');
    expect(await outcome(entry)).toBe('FAILURE 2/5');
  });

  test('a checksum sees any edit, and a partition that has grown is cut again', async () => {
    const entry = { ...(await addTable('summed')), synchronization: { strategy: 'checksum' } };
    expect(await outcome(entry)).toBe('SUCCESS 5/5');
    expect(await outcome(entry)).toBe('NOT_VALIDATED 0/5');
    await target.run("UPDATE summed SET label = 'label ' WHERE id = 1");
    expect(await outcome(entry)).toBe('FAILURE 1/5');
    await target.run("UPDATE summed SET label = 'label' WHERE id = 1");
    expect(await outcome(entry)).toBe('SUCCESS 1/5');
    await onBoth('INSERT INTO summed SELECT id + 100, label, secret, updated FROM summed WHERE id <= 40');
    expect(await outcome(entry)).toBe('SUCCESS 3/7');
  });

  test('probes ignore WHERE, and checksumExpression stands in on the source', async () => {
    const entry = {
      ...(await addTable('probed')),
      sourceWhereClause: 'id <= 40',
      targetWhereClause: 'id <= 40',
      synchronization: { strategy: 'checksum', checksumExpression: 'MAX(label)' },
    };
    expect(await outcome(entry)).toBe('SUCCESS 2/2');
    await source.run(
      "UPDATE probed SET secret = 'unseen' WHERE id = 1",
      "UPDATE probed SET label = 'z' WHERE id = 90",
    );
    expect(await outcome(entry)).toBe('SUCCESS 1/2');
  });

  test('SQLite files are probed too', async () => {
    const folder = `${site.dataDirectory}/files`;
    const files = [await createDatabase('sqlite', [], { folder }), target];
    const table = await addTable('filed', files);
    const own = await admin.addPipeline(files[0], target, 'Files');
    const tables = [{ strategy: 'checksum' }, { strategy: 'watermark', watermarkColumn: 'updated' }].map(
      (synchronization) => ({ ...table, synchronization }),
    );
    const validated = async () =>
      (await runWorkflow(admin, own, { tables })).tables.map(({ partitions }) => partitions.validated);
    expect(await validated()).toEqual([5, 5]);
    await files[0].run(
      "UPDATE filed SET label = 'x' WHERE id = 1",
      "UPDATE filed SET updated = '2025-01-01' WHERE id = 99",
    );
    expect(await validated()).toEqual([2, 1]);
  });
});

test('the access policy holds for SQL, metrics, bounds and cells', async () => {
  const entry = await addTable('guarded');
  await addTable('hidden');
  await target.run("UPDATE guarded SET secret = 'hushed' WHERE id = 3");
  await source.run("ALTER TABLE guarded ALTER secret SET DEFAULT 'hush'");
  const roles = ['VIEWER', 'MANAGER'];
  await admin.ok('PUT', `/api/connections/${pipeline.sourceConnectionId}/policy`, {
    deniedTables: [{ table: 'hidden', roles }],
    maskedColumns: [{ table: 'guarded', column: 'secret', roles }],
  });
  const manager = await admin.addUser('MANAGER');
  const peek = { validationCustomNormalizationRules: [{ column: 'label', targetExpression: 'secret' }] };
  const metrics = [{ name: 'count', metricQuery: 'MAX(secret)', metricReturnDatatype: 'VARCHAR' }];
  const custom = { validationCustomMetrics: { source: [{ datatype: 'INT', metrics }] } };

  const tables = [
    { fullyQualifiedName: 'hidden' },
    { ...entry, ...peek },
    { ...entry, targetWhereClause: "SECRET LIKE 'h%'" },
    { ...entry, sourceWhereClause: 'id IN (SELECT id FROM hidden)' },
    { ...entry, synchronization: { strategy: 'checksum', checksumExpression: 'MAX(secret)' } },
    { ...entry, acceptedTransformations: [{ column: 'secret', sourceValue: 'hush', targetValue: 'hushed' }] },
  ];
  const refused = [
    ...(await runWorkflow(manager, pipeline, { tables })).tables,
    ...(await run(entry, custom, manager)).tables,
  ];
  expect(refused.map(({ errorCode }) => errorCode)).toEqual(Array(7).fill('PermissionDenied'));

  const shown = async (workflow, api: Api) =>
    JSON.stringify([
      await Promise.all(['', '/metrics?limit=1000', '/rows'].map((part) => read(workflow, part, api))),
      await api.differences({ jobId: workflow.tables[0].runId }),
    ]);
  for (const workflow of [
    await run({ ...entry, columnNamesToPartitionBy: ['secret'] }, {}, manager),
    await run({ ...entry, ...peek }),
    await run(entry, custom),
  ]) {
    expect(await shown(workflow, admin)).toContain('hush');
    expect(await shown(workflow, manager)).not.toContain('hush');
  }
  const denied = await run({ fullyQualifiedName: 'hidden' });
  expect((await manager.send('GET', `/api/workflows/${denied.id}/tables/0/metrics`)).status).toBe(403);
});
