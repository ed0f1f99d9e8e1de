import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { dropDatabases, series } from '../../support/databases';
import {
  addJob,
  addTables,
  damage,
  firingsOf,
  firingsWhen,
  NEVER,
  reportOnlyText,
  runJob,
  statusesOf,
} from '../../support/scheduler';
import { borrowSite } from '../../support/shared-site';
import { type Api, until } from '../../support/site';

let site;
let admin: Api;

beforeAll(async () => {
  // The embedded store answers one query at a time, so these tests would queue behind each other's polls.
  site = await borrowSite('postgresql');
  admin = site.admin;
});
afterAll(async () => {
  await site.stop();
  await dropDatabases();
  expect(site.started.stderr).toBe('');
});

async function fire({ id }, token: string | undefined, query = '', body?: string) {
  const response = await fetch(`${site.url}/api/triggers/${id}/fire${query}`, {
    method: 'POST',
    headers: token ? { 'X-Trigger-Token': token } : {},
    body,
  });
  return { code: response.status, ...((await response.json()) as object) };
}

const addFlow = (fields: object, api = admin) =>
  api.ok('POST', '/api/triggers', { name: 'After load', ...fields });

describe.concurrent('jobs', () => {
  test('entities run in order, the first failure stops the job, and a success clears its error', async () => {
    const { action, ids, target, runsOf } = await addTables(admin, { a: damage('a'), b: [], c: [] });
    const job = await addJob(
      admin,
      action(['b', 'a', 'c'], { validation_reconcile: null, group_ids: ['g'] }),
    );
    expect(job).toMatchObject({ enabled: true, validation_reconcile: false, last_run: null, running: false });
    expect(await runsOf('b')).toEqual([]);

    expect(await runJob(admin, job)).toMatchObject({ status: 'failed', message: reportOnlyText(ids.a) });
    expect(await admin.ok('GET', `/api/jobs/${job.id}`)).toMatchObject({
      last_error_message: reportOnlyText(ids.a),
      last_run: expect.any(String),
      last_run_error_time: expect.any(String),
      last_successful_run: null,
    });
    const [[a], [b]] = [await runsOf('a'), await runsOf('b')];
    expect(b.endedAt <= a.startedAt).toBe(true);
    expect(await runsOf('c')).toEqual([]);
    expect(await target.value('SELECT sum(v) FROM a')).toBe('9');
    const [firing] = await firingsOf(admin, job);
    expect(firing.steps[0].items).toMatchObject([
      { label: 'b', status: 'completed', run_id: b.jobId },
      { label: 'a', status: 'failed', url: expect.stringContaining(`runId=${a.jobId}`) },
      { label: 'c', status: 'skipped', run_id: null },
    ]);

    await admin.ok('PUT', `/api/jobs/${job.id}`, { validation_reconcile: true, settle_seconds: 0 });
    expect(await admin.ok('PATCH', `/api/jobs/${job.id}`, { name: 'Repair' })).toMatchObject({
      validation_reconcile: true,
      cron_expression: NEVER,
      next_run: job.next_run,
    });
    expect((await runJob(admin, job)).status).toBe('completed');
    expect(await target.value('SELECT sum(v) FROM a')).toBe('15');
    expect(await admin.ok('GET', `/api/jobs/${job.id}`)).toMatchObject({
      last_error_message: null,
      last_successful_run: expect.any(String),
    });
  });

  test('a validate request waits, and joins the failures when told to go on', async () => {
    const { pipeline, ids, runsOf } = await addTables(admin, { a: damage('a'), b: damage('b'), c: [] });
    const validate = (body: object) => admin.ok('POST', `/api/pipelines/${pipeline.id}/validate`, body);
    expect(await validate({ entity_ids: [ids.a, ids.b] })).toEqual({
      success: false,
      message: reportOnlyText(ids.a),
    });
    expect(await runsOf('b')).toEqual([]);
    expect((await validate({ entity_ids: [ids.a, ids.b], continue_on_failure: true })).message).toBe(
      `${reportOnlyText(ids.a)} | ${reportOnlyText(ids.b)}`,
    );
    expect((await validate({ entity_ids: [ids.c] })).success).toBe(true);
  });

  test('what was not wholly repaired fails, and says why', async () => {
    const { pipeline, ids, source, target } = await addTables(admin, {
      narrow: ['ALTER TABLE narrow DROP COLUMN v'],
      checked: ['DELETE FROM checked WHERE id = 5', 'ALTER TABLE checked ADD CONSTRAINT small CHECK (v < 5)'],
      swollen: [`INSERT INTO swollen ${series('postgresql', 200, 'n + 5, n')}`],
      gone: [],
      far: [],
    });
    await target.run('DROP TABLE gone');
    await source.run(`INSERT INTO far ${series('postgresql', 150, 'n + 5, n')}`);
    await admin.ok('PATCH', `/api/pipelines/${pipeline.id}/entities/${ids.far}`, {
      options: { maxEmittedDifferences: 100 },
    });
    const { success, message } = await admin.ok('POST', `/api/pipelines/${pipeline.id}/validate`, {
      entity_ids: Object.values(ids),
      validation_reconcile: true,
      settle_seconds: 0,
      continue_on_failure: true,
    });
    expect(success).toBe(false);
    expect(message.split(' | ')).toEqual([
      expect.stringMatching(/1 schema differences.*could not be reconciled/),
      expect.stringMatching(/1 difference\(s\) were skipped.*"small"/),
      expect.stringMatching(/200 only in target.*allowMassDelete/),
      expect.stringMatching(/failed: .*"gone"/),
      expect.stringMatching(/inserted 100,.*difference limit/),
    ]);
    expect(await target.value('SELECT count(*) FROM swollen')).toBe('205');
  });

  test('a failure text never quotes a masked value', async () => {
    const { pipeline, action } = await addTables(admin, {
      a: ['DELETE FROM a WHERE id = 5', 'ALTER TABLE a ADD CONSTRAINT small CHECK (v < 5)'],
    });
    await admin.ok('PUT', `/api/connections/${pipeline.targetConnectionId}/policy`, {
      maskedColumns: [{ table: 'a', column: 'v', roles: ['VIEWER'] }],
    });
    const { message } = await runJob(
      admin,
      await addJob(admin, action(['a'], { validation_reconcile: true, settle_seconds: 0 })),
    );
    expect(message).toMatch(/message is withheld/);
    expect(message).not.toContain('small');
  });

  test('a chain follows a success; a failed sync step ends it and fails the job, and an async one does neither', async () => {
    const { action, ids, runsOf } = await addTables(admin, { a: [], bad: damage('bad'), c: [], d: [] });
    const sync = { execution_mode: 'sync' };
    const chained = async (main: string, chained_events: object[]) => {
      const job = await addJob(admin, { ...action([main]), chained_events });
      await runJob(admin, job);
      return {
        ...(await admin.ok('GET', `/api/jobs/${job.id}`)),
        statuses: statusesOf((await firingsOf(admin, job))[0]),
      };
    };
    expect((await chained('bad', [action(['d'])])).statuses).toEqual(['failed', 'skipped']);
    expect(await chained('a', [action(['bad'], sync), action(['d'])])).toMatchObject({
      statuses: ['completed', 'failed', 'skipped'],
      last_error_message: reportOnlyText(ids.bad),
    });
    expect(await runsOf('d')).toEqual([]);
    expect(await chained('a', [action(['bad']), action(['c']), action(['c'], sync)])).toMatchObject({
      statuses: ['completed', 'failed', 'completed', 'completed'],
      last_error_message: null,
      last_warning_message: reportOnlyText(ids.bad),
    });
  });

  test('a deleted entity or pipeline fails its job with a message that says so', async () => {
    const { action, pipeline, ids } = await addTables(admin, { a: [], b: [] });
    const job = await addJob(admin, action(['a', 'b']));
    await admin.ok('DELETE', `/api/pipelines/${pipeline.id}/entities/${ids.b}`);
    expect((await runJob(admin, job)).message).toContain(`Entity ${ids.b} has been deleted`);
    await admin.ok('DELETE', `/api/pipelines/${pipeline.id}`);
    expect((await runJob(admin, job)).message).toContain(`Entity ${ids.a} has been deleted`);
    expect((await admin.ok('PUT', `/api/jobs/${job.id}`, { name: 'Broken' })).name).toBe('Broken');
  });

  test("a job runs a saved workflow and checks an app's rules", async () => {
    const { pipeline, target } = await addTables(admin, { a: [] });
    const yaml = 'tables:\n  - fullyQualifiedName: a\n';
    const workflow = await admin.ok('POST', '/api/saved-workflows', {
      name: 'Sums',
      pipelineId: pipeline.id,
      yaml,
    });
    const app = await admin.ok('POST', '/api/apps', {
      name: 'Rules',
      connectionId: pipeline.targetConnectionId,
    });
    const dataset = await admin.ok('POST', `/api/apps/${app.id}/datasets`, { technicalId: 'a', table: 'a' });
    await admin.ok('POST', `/api/datasets/${dataset.id}/rules`, { checkType: 'required', column: 'v' });
    const events = [
      { task_type: 'workflow_run', workflow_id: workflow.id },
      { task_type: 'app_run', app_id: app.id },
    ];
    const job = await addJob(admin, {
      ...events[0],
      chained_events: [{ ...events[1], execution_mode: 'sync' }],
    });
    expect((await runJob(admin, job)).status).toBe('completed');
    expect((await firingsOf(admin, job))[0].steps.map(({ items }) => items[0].url)).toEqual([
      expect.stringContaining('/workflows/runs/'),
      expect.stringContaining(`/apps/${app.id}/history/`),
    ]);

    await target.run('UPDATE a SET v = NULL WHERE id = 2');
    const flow = await addFlow({ events });
    expect(await fire(flow, flow.secret_token, '?wait=true')).toMatchObject({
      status: 'failed',
      message: 'Workflow "Sums": 1 of 1 table failed. | App "Rules": 1 row fails a rule.',
    });
    await admin.ok('PUT', `/api/jobs/${job.id}`, { ...events[1], chained_events: null });
    await admin.ok('DELETE', `/api/apps/${app.id}`);
    expect((await runJob(admin, job)).message).toBe(`The app ${app.id} has been deleted.`);
  });

  test('days and a time become a cron expression, in words and in a zone', async () => {
    const { action } = await addTables(admin, { a: [] });
    const schedule = { days_of_week: ['friday', 'monday'], hour: 9, minute: 5 };
    const job = await addJob(admin, {
      ...action(['a']),
      cron_expression: null,
      schedule,
      timezone_name: '+05:30',
    });
    expect(job).toMatchObject({
      schedule,
      cron_expression: '5 9 * * 1,5',
      schedule_description: 'At 09:05, only on Monday and Friday',
      next_run: expect.stringMatching(/T03:35:00/),
    });
    const { next_runs } = await admin.ok(
      'GET',
      '/api/jobs/preview?cron_expression=5+9+*+*+1,5&timezone_name=%2B05:30',
    );
    expect([next_runs.length, next_runs[0]]).toEqual([5, job.next_run]);
    expect(
      (await admin.ok('PUT', `/api/jobs/${job.id}`, { cron_expression: '5  9\t* * 1' })).cron_expression,
    ).toBe('5 9 * * 1');
    expect((await admin.ok('PATCH', `/api/jobs/${job.id}/status`, { enabled: false })).next_run).toBeNull();
    expect(
      await admin.ok('PUT', `/api/jobs/${job.id}`, { cron_expression: '@daily', enabled: true }),
    ).toMatchObject({
      schedule: null,
      schedule_description: 'At 00:00, every day',
      next_run: expect.stringMatching(/T18:30:00/),
    });
  });

  test('bad input is refused at its field', async () => {
    const { action } = await addTables(admin, { a: [] });
    const crons = ['61 * * * *', 'every day', '* * *', '0 0 31 2 *', 'H * * * *', 'a b c d e', '', null];
    const cases: [string, object][] = [
      ...crons.map((cron_expression): [string, object] => ['cron_expression', { cron_expression }]),
      ['cron_expression', { schedule: { hour: 1, minute: 0 } }],
      ['schedule.hour', { schedule: { hour: 24, minute: 0 } }],
      ['schedule.days_of_week.0', { schedule: { days_of_week: ['Mon'], hour: 1, minute: 0 } }],
      ['timezone_name', { timezone_name: 'Europe/Atlantis' }],
      ['task_type', { task_type: 'pipeline_start' }],
      ['task_type', { task_type: undefined }],
      ['entity_ids', { entity_ids: [] }],
      ['entity_ids', { entity_ids: undefined }],
      ['entity_ids', { entity_ids: ['unknown'] }],
      ['pipeline_id', { pipeline_id: 'unknown' }],
      [
        'chained_events.0.workflow_id',
        { chained_events: [{ task_type: 'workflow_run', workflow_id: 'unknown' }] },
      ],
      ['chained_events.0.app_id', { chained_events: [{ task_type: 'app_run', app_id: 'unknown' }] }],
      ['chained_events.0.task_type', { chained_events: [{ task_type: 'entity_snapshot' }] }],
      ['chained_events.0.entity_ids', { chained_events: [action([])] }],
      [
        'chained_events.1.entity_ids',
        { chained_events: [action(['a']), action([], { entity_ids: ['unknown'] })] },
      ],
    ];
    for (const [field, change] of cases) {
      const { status, body } = await admin.send('POST', '/api/jobs', {
        name: 'Bad',
        cron_expression: NEVER,
        ...action(['a']),
        ...change,
      });
      expect([status, Object.keys(body.error?.fields ?? {})], JSON.stringify(change)).toEqual([400, [field]]);
      expect(body.error.message).toContain(field);
    }
    expect((await admin.ok('GET', '/api/jobs')).items.filter(({ name }) => name === 'Bad')).toEqual([]);
    const flow = await admin.send('POST', '/api/triggers', {
      name: 'Bad',
      events: [],
      platform_event: 'rain',
    });
    expect(Object.keys(flow.body.error.fields)).toEqual(['events', 'platform_event']);
  });
});

describe.concurrent('roles', () => {
  test("nobody gains reconcile: a job has its owner's present role, whoever edits, enables or fires it", async () => {
    const { action, pipeline, ids, target } = await addTables(admin, { a: damage('a') });
    const [owner, operator] = [await admin.addUser('MANAGER'), await admin.addUser('OPERATOR')];
    const repair = action(['a'], { validation_reconcile: true, settle_seconds: 0 });
    const [job, flow] = [await addJob(owner, repair), await addFlow({ events: [repair] }, owner)];
    const chained = await addJob(owner, { ...action(['a']), chained_events: [repair] });
    for (const path of [`jobs/${job.id}/run`, `jobs/${chained.id}/run`, `triggers/${flow.id}/run`])
      expect((await operator.send('POST', `/api/${path}`)).status).toBe(403);
    const request = { entity_ids: [ids.a], validation_reconcile: true };
    expect((await operator.send('POST', `/api/pipelines/${pipeline.id}/validate`, request)).status).toBe(403);
    expect((await runJob(operator, await addJob(owner, action(['a'])))).message).toBe(reportOnlyText(ids.a));

    await admin.ok('PATCH', `/api/users/${owner.id}`, { role: 'OPERATOR' });
    await admin.ok('PUT', `/api/jobs/${job.id}`, { cron_expression: '0 4 1 1 *', enabled: false });
    await admin.ok('PATCH', `/api/jobs/${job.id}/status`, { enabled: true });
    const refused = `${owner.email} in the Operator role, which may not reconcile`;
    expect((await runJob(admin, job)).message).toContain(refused);
    expect(await fire(flow, flow.secret_token, '?wait=true')).toMatchObject({
      message: expect.stringContaining(refused),
    });
    await admin.ok('PATCH', `/api/users/${owner.id}`, { role: 'MANAGER', disabled: true });
    expect((await runJob(admin, job)).message).toContain('is disabled');
    await admin.ok('DELETE', `/api/users/${owner.id}`);
    expect((await runJob(admin, job)).message).toContain('has been deleted');
    expect(await target.value('SELECT sum(v) FROM a')).toBe('9');

    await admin.ok('POST', `/api/jobs/${job.id}/take-over`);
    expect((await runJob(admin, job)).status).toBe('completed');
    expect(await target.value('SELECT sum(v) FROM a')).toBe('15');
  });

  test("nobody borrows a higher owner's role to reach a hidden table", async () => {
    const { action, pipeline } = await addTables(admin, { open: [], hidden: [] });
    await admin.ok('PUT', `/api/connections/${pipeline.sourceConnectionId}/policy`, {
      deniedTables: [{ table: 'hidden', roles: ['MANAGER'] }],
    });
    const manager = await admin.addUser('MANAGER');
    const denied = { status: 'failed', message: expect.stringContaining('data access policy') };
    const job = await addJob(admin, action(['hidden'], { enabled: false }));
    expect(await runJob(manager, job)).toMatchObject(denied);
    expect((await runJob(admin, job)).status).toBe('completed');
    expect((await manager.ok('PATCH', `/api/jobs/${job.id}/status`, { enabled: true })).acting_role).toBe(
      'MANAGER',
    );

    const edited = await addJob(admin, action(['open']));
    await manager.ok('PUT', `/api/jobs/${edited.id}`, action(['hidden']));
    expect(await runJob(admin, edited)).toMatchObject(denied);
    const flow = await addFlow({ events: [action(['hidden'])] });
    const { secret_token } = await manager.ok('POST', `/api/triggers/${flow.id}/regenerate-token`);
    expect(await fire(flow, secret_token, '?wait=true')).toMatchObject(denied);
  });
});

describe.concurrent('trigger flows', () => {
  test('a webhook needs only its token, and can wait for the result', async () => {
    const { action, ids } = await addTables(admin, { a: [], bad: damage('bad') });
    const flow = await addFlow({ events: [action(['a'])] });
    const token = flow.secret_token;
    expect(JSON.stringify(await admin.ok('GET', `/api/triggers/${flow.id}`))).not.toContain(token);
    for (const refused of [fire(flow, undefined), fire(flow, 'wrong'), fire({ id: 'unknown' }, token)])
      expect((await refused).code).toBe(401);
    expect((await admin.send('POST', `/api/triggers/${flow.id}/fire`)).status).toBe(401);
    expect((await fire(flow, token, '?wait=maybe')).code).toBe(400);
    expect(await fire(flow, token, '', 'load=done')).toMatchObject({ code: 202, status: 'queued' });
    expect(await fire(flow, token, '', '{"wait": true, "load": 7}')).toMatchObject({
      code: 200,
      status: 'completed',
    });

    await admin.ok('PUT', `/api/triggers/${flow.id}`, { events: [action(['bad'])] });
    const fresh = (await admin.ok('POST', `/api/triggers/${flow.id}/regenerate-token`)).secret_token;
    expect((await fire(flow, token)).code).toBe(401);
    expect(await fire(flow, fresh, '?wait=true')).toMatchObject({
      code: 200,
      status: 'failed',
      message: reportOnlyText(ids.bad),
    });
    await admin.ok('PATCH', `/api/triggers/${flow.id}/status`, { enabled: false });
    expect((await fire(flow, fresh)).code).toBe(403);
  });

  test('signals that arrive during a firing share the next one', async () => {
    const { action, target } = await addTables(admin, { a: [] });
    const flow = await addFlow({ events: [action(['a'])] });
    await target.run('BEGIN', 'LOCK TABLE a');
    expect(await fire(flow, flow.secret_token, '?wait=true&wait_timeout_seconds=1')).toMatchObject({
      code: 202,
      status: 'queued',
    });
    await firingsWhen(admin, flow, ([first]) => first.status === 'running', 'triggers');
    await Promise.all([1, 2, 3].map(() => fire(flow, flow.secret_token)));
    await target.run('COMMIT');
    const firings = await firingsWhen(
      admin,
      flow,
      (all) => all.every(({ ended_at }) => ended_at),
      'triggers',
    );
    expect(firings.map(({ status }) => status)).toEqual(['completed', 'completed']);
  });

  test('a platform event fires a flow, but never one that led to it', async () => {
    const { action, pipeline, ids, runsOf } = await addTables(admin, {
      first: [],
      a: [],
      bad: damage('bad'),
    });
    const on = (platform_event: string, table: string) =>
      addFlow({ platform_event, platform_event_pipeline_id: pipeline.id, events: [action([table])] });
    // Each one's run raises the event that fires the other.
    const onMatch = await on('DATA_VALIDATION_COMPLETED', 'bad');
    const onFailure = await on('gluesync.validation.schedule-failed', 'a');
    await admin.validate({ pipelineId: pipeline.id, entityId: ids.first });
    await firingsWhen(admin, onMatch, ([first]) => first?.skipped_count === 1, 'triggers');
    expect(await firingsOf(admin, onMatch, 'triggers')).toMatchObject([
      { source: 'platform_event', status: 'failed' },
    ]);
    expect(await firingsOf(admin, onFailure, 'triggers')).toHaveLength(1);
    expect([await runsOf('a'), await runsOf('bad')].map(({ length }) => length)).toEqual([1, 1]);
  });

  test("a flow on a run's start waits for that run, and its own start does not fire it", async () => {
    const { action, pipeline, ids, runsOf } = await addTables(admin, { a: [] });
    const flow = await addFlow({
      platform_event: 'gluesync.validation.started',
      platform_event_pipeline_id: pipeline.id,
      events: [action(['a'])],
    });
    await admin.start({ pipelineId: pipeline.id, entityId: ids.a });
    const firings = await firingsWhen(
      admin,
      flow,
      ([first]) => first?.skipped_count === 1 && first.ended_at,
      'triggers',
    );
    expect(firings).toMatchObject([{ status: 'completed' }]);
    expect(await runsOf('a')).toHaveLength(2);
  });
});

test('jobs that wait for runs hold no run slot, and one that is running cannot be fired again', async () => {
  const { action, target, runsOf } = await addTables(admin, { held: [], free: [] });
  await target.run('BEGIN', 'LOCK TABLE held');
  const waiting = await Promise.all(Array.from({ length: 7 }, () => addJob(admin, action(['held']))));
  await admin.ok('POST', `/api/jobs/${waiting[0].id}/run`);
  const [run] = await until('a run', () => runsOf('held').then((runs) => runs.length > 0 && runs));
  for (const { id } of waiting.slice(1)) await admin.ok('POST', `/api/jobs/${id}/run`);
  expect((await admin.send('POST', `/api/jobs/${waiting[0].id}/run`)).status).toBe(409);
  expect((await runJob(admin, await addJob(admin, action(['free'])))).status).toBe('completed');

  for (const { id } of waiting.slice(1)) await admin.ok('DELETE', `/api/jobs/${id}`);
  await admin.ok('DELETE', `/data-comparison/runs/${run.jobId}`);
  const [firing] = await firingsWhen(admin, waiting[0], ([first]) => first.ended_at);
  expect(firing).toMatchObject({ status: 'failed', message: expect.stringContaining('was cancelled') });
  await target.run('COMMIT');
});
