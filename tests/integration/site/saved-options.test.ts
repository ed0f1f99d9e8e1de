import { afterAll, beforeAll, expect, test } from 'vitest';
import { draftOfRun, toRequest } from '@/components/run-options/run-draft';
import { createDatabase, dropDatabases } from '../../support/databases';
import { startMailServer, startReceiver } from '../../support/receivers';
import { addJob, firingsWhen, QUICK_POLLS, runJob } from '../../support/scheduler';
import { type Api, startSite, until } from '../../support/site';

const [COMPLETED, DIFFERENCES, FAILED, SCHEDULE_FAILED] = [
  'completed',
  'differences-found',
  'failed',
  'schedule-failed',
].map((name) => `gluesync.validation.${name}`);
const RECOVERED = 'rowproof.validation.recovered';

let site, admin: Api, receiver, mail, store, source, target;

beforeAll(async () => {
  [receiver, mail, store, source, target] = await Promise.all([
    startReceiver(),
    startMailServer(),
    createDatabase('postgresql'),
    createDatabase('mysql'),
    createDatabase('postgresql'),
  ]);
  const env = { DATABASE_URL: store.url, ROWPROOF_WEBHOOK_ALLOW: receiver.host, SMTP_URL: mail.url };
  site = await startSite({ env: { ...env, ...QUICK_POLLS } });
  admin = site.admin;
});
afterAll(async () => {
  await site.stop();
  [receiver, mail].forEach(({ stop }) => stop());
  await dropDatabases();
});

/** A pipeline of its own, whose entity has three rows. The target's first name is `name`, and the source's is "a". */
async function addTable(table: string, name = 'a', definition = {}) {
  const create = `CREATE TABLE ${table} (id int PRIMARY KEY, name varchar(9), kind int)`;
  for (const [side, first] of [
    [source, 'a'],
    [target, name],
  ])
    await side.run(create, `INSERT INTO ${table} VALUES (1, '${first}', 1), (2, 'b', 1), (3, 'c', NULL)`);
  const pipeline = await admin.addPipeline(source, target, table);
  const entity = await admin.addEntity(pipeline, { sourceTable: table, ...definition });
  const paths = {
    pipeline: `/api/pipelines/${pipeline.id}`,
    entity: `/api/pipelines/${pipeline.id}/entities/${entity.entityId}`,
  };
  return {
    pipeline,
    entity,
    paths,
    action: { task_type: 'entity_validate', pipeline_id: pipeline.id, entity_ids: [entity.entityId] },
    save: (holder: keyof typeof paths, options) => admin.ok('PATCH', paths[holder], { options }),
    lastRun: async () => (await admin.ok('GET', paths.entity)).lastRun,
    status: async () =>
      (await admin.ok('GET', '/api/overview')).pipelines.find((one) => one.pipeline.id === pipeline.id)
        .entities[0],
    async workflow(entry = {}, validationConfiguration = {}) {
      const yaml = JSON.stringify({
        validationConfiguration: { schemaValidation: false, metricsValidation: false, rowValidation: true },
        tables: [{ fullyQualifiedName: table, validationConfiguration, ...entry }],
      });
      const { id } = await admin.ok('POST', '/api/workflows', { pipelineId: pipeline.id, yaml });
      const read = () => admin.ok('GET', `/api/workflows/${id}`);
      return (await until('the workflow', () => read().then((one) => one.endedAt && one))).tables[0];
    },
  };
}

/** A webhook, a mail address and a bell that take the endings of one pipeline. */
async function listen({ id }, eventTypes = [DIFFERENCES, FAILED, RECOVERED]) {
  const interest = { eventTypes, pipelineIds: [id] };
  const hook = await admin.ok('POST', '/api/webhooks', { url: receiver.url('/all'), ...interest });
  const mails = await admin.ok('POST', '/api/email-subscriptions', {
    recipients: ['team@example.com'],
    ...interest,
  });
  const user = await admin.addUser('VIEWER');
  await user.ok('PUT', '/api/notifications/settings', interest);
  const types = async (api: Api, path: string) =>
    (await api.ok('GET', path)).items.map(({ eventType, type }) => eventType ?? type).reverse();
  return async () => ({
    webhook: await types(admin, `/api/webhooks/${hook.id}/deliveries`),
    mail: await types(admin, `/api/email-subscriptions/${mails.id}/deliveries`),
    bell: await types(user, '/api/notifications'),
  });
}

test('options are stored as given, checked, versioned and audited', async () => {
  const { paths, save } = await addTable('held', 'a', { options: { fetchSize: 10_000 } });
  const before = await admin.ok('GET', paths.entity);
  expect([before.options, (await admin.ok('GET', paths.pipeline)).options]).toEqual([
    { fetchSize: 10_000 },
    {},
  ]);
  expect((await admin.ok('PATCH', paths.entity, { key: ['id'] })).options).toEqual({ fetchSize: 10_000 });

  for (const holder of ['entity', 'pipeline'] as const) {
    const { version } = await save(holder, { settleSeconds: 2 });
    expect((await save(holder, { keyless: null, settleSeconds: 2 })).version).not.toBe(version);
    expect((await admin.ok('GET', '/api/audit?limit=1')).items[0].changes).toEqual([
      { field: 'options.keyless', from: null, to: '(automatic)' },
    ]);
    expect((await admin.send('PATCH', paths[holder], { options: {}, version })).status).toBe(409);
    for (const [options, message] of [
      [{ settleSecs: 1 }, 'Unknown field "options.settleSecs"'],
      [{ fetchSize: 0 }, 'options.fetchSize must be a whole number'],
    ] as const)
      expect((await admin.send('PATCH', paths[holder], { options })).body.error.message).toContain(message);
    expect((await save(holder, null)).options).toEqual({});
  }
  const units = await admin.send('PATCH', paths.pipeline, { options: { epochUnits: { kind: 'DAYS' } } });
  expect(units.body.error.message).toContain('only for an entity');
});

test("a run's own options win over its entity's, and those over its pipeline's, however it starts", async () => {
  const { pipeline, entity, action, save, lastRun } = await addTable('layers', 'A');
  await save('pipeline', { stringMode: 'IGNORE_CASE', fetchSize: 7, keyless: true, maxRuntimeSeconds: 77 });
  await save('entity', { fetchSize: 8, keyless: null });
  const saved = { stringMode: 'IGNORE_CASE', fetchSize: 8, keyless: null, maxRuntimeSeconds: 77 };

  expect(await admin.validate({ ...entity, options: { stringMode: 'EXACT' } })).toMatchObject({
    status: 'COMPLETED_WITH_WARNINGS',
    options: { ...saved, stringMode: 'EXACT' },
  });
  const flow = await admin.ok('POST', '/api/triggers', { name: 'Loaded', events: [action] });
  const starts = [
    () => admin.start({ ...entity, options: {} }),
    () => admin.ok('POST', '/api/overview/validate', { pipelineId: pipeline.id }),
    async () => runJob(admin, await addJob(admin, action)),
    () => admin.ok('POST', `/api/pipelines/${pipeline.id}/validate`, { entity_ids: [entity.entityId] }),
    async () => {
      await admin.ok('POST', `/api/triggers/${flow.id}/run`);
      await firingsWhen(admin, flow, ([first]) => first?.ended_at, 'triggers');
    },
  ];
  const seen = new Set();
  for (const start of starts) {
    await start();
    const { jobId } = await lastRun();
    seen.add(jobId);
    expect(await admin.finished(jobId)).toMatchObject({ status: 'COMPLETED', options: saved });
  }
  expect(seen.size).toBe(starts.length);
});

test('Run again repeats what its run was given, over the entity as it is now', async () => {
  const { entity, paths } = await addTable('again', 'A', {
    columnMapping: { name: null },
    options: { fetchSize: 8, stringMode: 'IGNORE_CASE' },
  });
  const first = await admin.validate({
    ...entity,
    columnMapping: { name: null, kind: null },
    options: { parallelism: 1 },
  });
  await admin.ok('PATCH', paths.entity, {
    columnMapping: {},
    key: ['id', 'name'],
    options: { fetchSize: 9 },
  });
  const now = await admin.ok('GET', paths.entity);
  const draft = draftOfRun(now, await admin.finished(first.jobId));
  const again = await admin.validate(toRequest(now, draft, undefined));
  expect([again.columnMapping, again.comparisonKey]).toEqual([{ kind: null }, ['id', 'name']]);
  expect(again.options).toMatchObject({ parallelism: 1, fetchSize: 9, stringMode: 'EXACT' });
});

test('a workflow takes the saved options of its two tables, where its file says nothing', async () => {
  const { paths, save, workflow } = await addTable('flowing', 'A');
  await target.run('CREATE TABLE elsewhere AS SELECT * FROM flowing');
  await save('entity', { stringMode: 'IGNORE_CASE', countOnly: true, visibleRowsOnly: true });
  const visible = expect.arrayContaining([expect.stringContaining('that the accounts can see')]);
  expect(await workflow()).toMatchObject({ rows: 'SUCCESS', toleratedValues: 1, notes: visible });
  expect((await workflow({}, { visibleRowsOnly: false })).notes).not.toEqual(visible);
  expect((await workflow({ targetName: 'elsewhere' })).rows).toBe('FAILURE');
  // An entity that was set before its target existed names none.
  await target.run('ALTER TABLE flowing RENAME TO absent');
  expect(await admin.ok('PATCH', paths.entity, { targetTable: null })).toMatchObject({ targetTable: null });
  await target.run('ALTER TABLE absent RENAME TO flowing');
  expect((await workflow()).rows).toBe('SUCCESS');
  expect((await workflow({ targetName: 'elsewhere' })).rows).toBe('FAILURE');
  await save('pipeline', { stringMode: 'IGNORE_CASE' });
  expect((await workflow({ targetName: 'elsewhere' })).rows).toBe('SUCCESS');
});

test('a verdict is out of date once the saved options judge in a way that its run did not', async () => {
  const { entity, save, lastRun } = await addTable('judged', 'A');
  await admin.validate({ ...entity, options: { stringMode: 'IGNORE_CASE' } });
  await save('entity', { stringMode: 'IGNORE_CASE', settleSeconds: 1, fetchSize: 5 });
  expect((await lastRun()).outdated).toBe(false);
  await admin.validate(entity);
  await save('pipeline', { stringMode: 'TRIM' });
  expect((await lastRun()).outdated).toBe(false);
  await save('entity', null);
  expect((await lastRun()).outdated).toBe(true);
});

test('a run is not reconciled against options that were saved since', async () => {
  const { entity, save } = await addTable('forbidden', 'A');
  const run = await admin.validate(entity);
  for (const options of [{ stringMode: 'IGNORE_CASE' }, { reconcileUpdates: false }]) {
    await save('pipeline', options);
    expect(await admin.reconcile(run)).toMatchObject({
      status: 409,
      text: expect.stringContaining('saved options'),
    });
  }
  await save('pipeline', { settleSeconds: 1 });
  expect((await admin.reconcile(run)).body.updatedCount).toBe(1);
});

test("a refused run leaves the entity's verdict and alerts nobody, and a fault of the table does both", async () => {
  const { pipeline, entity, paths, lastRun, status } = await addTable('refusing', 'a', {
    columnMapping: { name: 'name' },
  });
  const heard = await listen(pipeline);
  const { jobId } = await admin.validate(entity);
  const operator = await admin.addUser('OPERATOR');
  const policy = `/api/connections/${pipeline.sourceConnectionId}/policy`;
  await admin.ok('PUT', policy, { deniedTables: [{ table: 'refusing', roles: ['OPERATOR'] }] });
  const refused = [await operator.validate(entity)];
  await admin.ok('PUT', policy, {});
  for (const request of [
    { comparisonKey: ['nope'] },
    { comparisonKey: ['kind'] },
    { columns: ['nope'] },
    { columnMapping: { kind: 'nope' } },
    { queryOptions: { whereConditionSource: 'nope = 1' } },
    { queryOptions: { whereConditionTarget: "id = 'x'" }, options: { countOnly: true } },
    { queryOptions: { orderBySource: 'nope', orderByTarget: 'id' } },
  ])
    refused.push(await admin.validate({ ...entity, ...request }));

  expect(refused).toMatchObject(refused.map(() => ({ status: 'FAILED', refused: true })));
  expect(await status()).toMatchObject({ state: 'match', last: { jobId }, recent: [{ jobId }] });
  expect((await lastRun()).jobId).toBe(jobId);
  expect((await admin.send('GET', `${paths.pipeline}/export`)).text).toContain('No differences found');
  expect(await heard()).toEqual({ webhook: refused.map(() => FAILED), mail: [], bell: [] });
  const failures = async () =>
    (await admin.ok('GET', `/api/events?type=${FAILED}&pipelineId=${pipeline.id}`)).items;
  expect(await failures()).toMatchObject(
    refused.map(() => ({ severity: 'WARNING', data: { refused: true } })),
  );

  const age = `"startedAt" - INTERVAL '9 days'`;
  await store.run(
    `UPDATE "Run" SET "startedAt" = ${age}, "endedAt" = ${age} WHERE "entityId" = '${entity.entityId}'`,
  );
  await admin.ok('PATCH', '/api/settings/retention', { runDays: 7 });
  const kept = async () => (await admin.ok('GET', `/data-comparison/runs?entityId=${entity.entityId}`)).items;
  await until('the retention to be applied', async () => (await kept()).length === 1);
  expect(await kept()).toMatchObject([{ jobId }]);

  // The request has parts of its own, and none is at fault.
  const request = { ...entity, columns: ['name'], queryOptions: { whereConditionTarget: 'id > 0' } };
  for (const change of ['DROP COLUMN name', 'RENAME TO gone']) {
    await target.run(`ALTER TABLE refusing ${change}`);
    const run = await admin.validate(request);
    expect(await status()).toMatchObject({ state: 'failed', last: { jobId: run.jobId } });
    expect((await failures())[0].severity).toBe('CRITICAL');
  }
  expect(await heard()).toMatchObject({ mail: [FAILED, FAILED], bell: [FAILED, FAILED] });
});

test('mail and the bell get an alert once until it changes, and then the recovery', async () => {
  const { pipeline, entity } = await addTable('alerting', 'x');
  const heard = await listen(pipeline);
  const both = (types: string[]) => ({ mail: types, bell: types });
  await admin.validate(entity);
  const latecomer = await listen(pipeline);
  for (const side of [source, target]) await side.run("INSERT INTO alerting VALUES (4, 'd', 1)");
  await admin.validate(entity);
  // Neither of these has looked at the row that differs.
  await admin.validate({ ...entity, options: { countOnly: true } });
  await admin.validate({ ...entity, columns: ['kind'] });
  await admin.validate(entity);
  expect(await heard()).toEqual({ webhook: Array(3).fill(DIFFERENCES), ...both([DIFFERENCES]) });
  expect(await latecomer()).toMatchObject(both([DIFFERENCES]));

  await target.run('DELETE FROM alerting WHERE id = 4');
  const run = await admin.validate(entity);
  await target.run('ALTER TABLE alerting RENAME TO away');
  for (let count = 0; count < 2; count++) await admin.validate(entity);
  await target.run('ALTER TABLE away RENAME TO alerting');
  await admin.reconcile(run);
  const { jobId } = await admin.validate(entity);
  await admin.validate(entity);
  await target.run('DELETE FROM alerting WHERE id = 4');
  await admin.validate(entity);
  expect(await heard()).toMatchObject(both([DIFFERENCES, DIFFERENCES, FAILED, RECOVERED, DIFFERENCES]));
  expect((await admin.ok('GET', `/api/events?jobId=${jobId}&limit=2`)).items).toMatchObject([
    { type: RECOVERED, severity: 'INFO', data: { jobId, totalDifferences: 0 } },
    { type: COMPLETED },
  ]);
});

test('a run that names its own key, columns or rules speaks for the entity if they hid nothing', async () => {
  const { pipeline, entity } = await addTable('spelled', 'A');
  const setName = (name: string) => target.run(`UPDATE spelled SET name = '${name}' WHERE id = 1`);
  const heard = await listen(pipeline);
  const spelled = {
    comparisonKey: ['id'],
    columns: ['name', 'kind'],
    options: { stringMode: 'IGNORE_CASE' },
  };
  await admin.validate(entity);
  await admin.validate({ ...entity, ...spelled, options: { comparisonProfile: 'STRICT' } });
  await admin.validate({ ...entity, ...spelled });
  expect((await heard()).bell).toEqual([DIFFERENCES]);
  await setName('a').then(() => admin.validate({ ...entity, ...spelled }));
  await setName('A').then(() => admin.validate(entity));
  expect((await heard()).bell).toEqual([DIFFERENCES, RECOVERED, DIFFERENCES]);

  // As retention does, between two runs that are a month apart.
  await store.run(`DELETE FROM "Event" WHERE "pipelineId" = '${pipeline.id}'`);
  await setName('a').then(() => admin.validate(entity));
  expect((await heard()).bell).toEqual([RECOVERED]);
});

test('workflows and schedules also alert once', async () => {
  const { pipeline, action, workflow } = await addTable('repeating', 'x');
  const setName = (name: string) => target.run(`UPDATE repeating SET name = '${name}' WHERE id = 1`);
  const heard = await listen(pipeline);
  for (const name of ['x', 'x', 'a', 'a']) await setName(name).then(() => workflow());
  const once = [DIFFERENCES, RECOVERED];
  expect(await heard()).toEqual({ webhook: [DIFFERENCES, ...once], mail: once, bell: once });

  const failures = await listen(pipeline, [SCHEDULE_FAILED]);
  const job = await addJob(admin, action);
  for (const name of ['x', 'x', 'a', 'x']) await setName(name).then(() => runJob(admin, job));
  const twice = [SCHEDULE_FAILED, SCHEDULE_FAILED];
  expect(await failures()).toEqual({ webhook: [SCHEDULE_FAILED, ...twice], mail: twice, bell: twice });
});
