import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { HTTP } from 'cloudevents';
import { Webhook } from 'standardwebhooks';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { createDatabase, dropDatabases } from '../../support/databases';
import { startMailServer, startReceiver } from '../../support/receivers';
import { addOneOff, firingsWhen, QUICK_POLLS } from '../../support/scheduler';
import { type Api, startCli, startSite, until } from '../../support/site';
import { certify } from '../../support/tls-front';

const [STARTED, COMPLETED, DIFFERENCES, FAILED, RECONCILED, SCHEDULE_FAILED] = [
  'started',
  'completed',
  'differences-found',
  'failed',
  'reconciled',
  'schedule-failed',
].map((name) => `gluesync.validation.${name}`);
const ALL = [STARTED, COMPLETED, DIFFERENCES, FAILED, RECONCILED];
const ODD_NAME = '<!channel> & <b>x</b>';

let site, admin: Api, env, receiver, outsider, mail, source, target, pipeline, same, odd;
let trusted, misnamed, untrusted;
const folder = mkdtempSync(join(tmpdir(), 'rowproof-events-'));

beforeAll(async () => {
  [receiver, outsider, mail] = await Promise.all([startReceiver(), startReceiver(), startMailServer()]);
  const issuer = await certify(folder, 'Issuer');
  [trusted, misnamed, untrusted] = await Promise.all(
    [{ issuer }, { issuer, host: 'DNS:other.example' }, {}].map(async (how) =>
      startReceiver(await certify(folder, 'Receiver', { host: 'IP:127.0.0.1', ...how })),
    ),
  );
  // An unanswered request outlasts any test, so whatever waits for one fails.
  env = {
    ROWPROOF_WEBHOOK_ALLOW: [receiver, trusted, misnamed, untrusted].map(({ host }) => host).join(),
    NODE_EXTRA_CA_CERTS: issuer.path,
    SMTP_URL: mail.url,
    ROWPROOF_DELIVERY_TIMEOUT_SECONDS: '3600',
    ...QUICK_POLLS,
  };
  const tables = ['same', 'fixable', `"${ODD_NAME}"`].map(
    (name) => `CREATE TABLE ${name} (id int PRIMARY KEY, v text)`,
  );
  const rows = [...tables, "INSERT INTO same VALUES (1, 'private')"];
  [site, source, target] = await Promise.all([
    startSite({ env }),
    createDatabase('postgresql', [
      ...rows,
      "INSERT INTO fixable VALUES (1, 'a'), (2, 'b'), (3, 'c')",
      `INSERT INTO "${ODD_NAME}" VALUES (1, 'a')`,
    ]),
    createDatabase('postgresql', [...rows, "INSERT INTO fixable VALUES (2, 'B'), (3, 'C'), (4, 'd')"]),
  ]);
  admin = site.admin;
  pipeline = await admin.addPipeline(source, target);
  same = await admin.addEntity(pipeline, { sourceTable: 'same' });
  odd = await admin.addEntity(pipeline, { sourceTable: ODD_NAME });
});
afterAll(async () => {
  await site.stop();
  [receiver, outsider, mail, trusted, misnamed, untrusted].forEach(({ stop }) => stop());
  rmSync(folder, { recursive: true });
  await dropDatabases();
});

const addWebhook = (path: string, eventTypes: string[], more = {}) =>
  admin.ok('POST', '/api/webhooks', { url: receiver.url(path), eventTypes, ...more });
const eventsAt = async (path: string, count: number) =>
  (await receiver.arrived(path, count)).map(({ body }) => JSON.parse(body));
const stored = async (jobId: string) =>
  (await admin.ok('GET', `/api/events?jobId=${jobId}`)).items.toReversed();
const logOf = async ({ id }, collection = 'webhooks') =>
  (await admin.ok('GET', `/api/${collection}/${id}/deliveries`)).items;
const settled = (subscription, collection?: string) =>
  until('the deliveries to end', async () => {
    const log = await logOf(subscription, collection);
    return log.length > 0 && log.every(({ status }) => status !== 'PENDING') && log;
  });

test('receivers that never answer hold up neither a run nor another receiver', async () => {
  receiver.answers['/silent'] = () => undefined;
  const silent = [];
  for (let count = 0; count < 25; count++) silent.push(await addWebhook('/silent', [STARTED, COMPLETED]));
  const prompt = await addWebhook('/prompt', [STARTED, COMPLETED]);

  expect((await admin.validate(same)).status).toBe('COMPLETED');
  expect((await eventsAt('/prompt', 2)).map(({ type }) => type)).toEqual([STARTED, COMPLETED]);
  expect(await receiver.arrived('/silent', 25)).toHaveLength(25);
  expect((await logOf(silent[0])).map(({ attempts }) => attempts)).toEqual([[], []]);
  for (const { id } of [...silent, prompt]) await admin.ok('DELETE', `/api/webhooks/${id}`);
});

test('a run and its repair arrive as signed CloudEvents, in order', async () => {
  const webhook = await addWebhook('/all', ALL);
  const entity = await admin.addEntity(pipeline, { sourceTable: 'fixable' });
  const run = await admin.validate(entity);
  await admin.reconcile(run, { reconcileAll: true, dryRun: true });
  await admin.reconcile(run);
  await admin.reconcile(run);
  await admin.reconcile(run, { differenceIds: ['gone'] });
  const clean = await admin.validate({ ...entity, options: { countOnly: true } });

  const events = await eventsAt('/all', 6);
  expect(events.map(({ type, severity }) => [type, severity])).toEqual([
    [STARTED, 'INFO'],
    [DIFFERENCES, 'WARNING'],
    [RECONCILED, 'INFO'],
    [RECONCILED, 'WARNING'],
    [STARTED, 'INFO'],
    [COMPLETED, 'INFO'],
  ]);
  const { jobId, startedAt, endedAt } = run;
  expect(events[1].data).toMatchObject({
    ...{ jobId, startedAt, endedAt, status: 'COMPLETED_WITH_WARNINGS' },
    ...{ sourceRowsCount: 3, targetRowsCount: 3, sourceRowsScanned: 3, targetRowsScanned: 3 },
    ...{ missingInSourceCount: 1, missingInTargetCount: 1, rowMismatchesCount: 2 },
    ...{ schemaDifferencesCount: 0, duplicateKeysCount: 0, totalDifferences: 4 },
    scope: { countOnly: false, filtered: false, uncomparedColumns: [] },
    title: 'fixable in Shop: 4 differences found',
  });
  expect(events[1].data).not.toHaveProperty('errorCode');
  const counts = { insertedCount: 1, deletedCount: 1, updatedCount: 2, skippedCount: 0 };
  expect(events[2].data).toMatchObject({ jobId, ...counts, reconcileAll: true });
  expect(events[3].data).toMatchObject({ skippedCount: 1, reconcileAll: false });
  expect(events[5].data).toMatchObject({ jobId: clean.jobId, scope: { countOnly: true } });
  expect(events[5].data.message).toContain('No row was read');
  expect(await stored(jobId)).toEqual(events.slice(0, 4));

  for (const { headers, body } of receiver.to('/all')) {
    expect(headers['content-type']).toMatch(/^application\/cloudevents\+json/);
    const event = [HTTP.toEvent({ headers, body })].flat()[0];
    expect(event.source).toBe(`/pipelines/${pipeline.id}/entities/${entity.entityId}`);
    expect(new Webhook(webhook.secret).verify(body, headers)).toMatchObject({ id: headers['webhook-id'] });
  }
  expect(JSON.stringify(await admin.ok('GET', '/api/webhooks'))).not.toContain(webhook.secret);
});

test('a cancelled run has no terminal event, and a refused start has none at all', async () => {
  const queryOptions = { whereConditionSource: "(SELECT pg_sleep(30)::text) = ''" };
  const jobId = await admin.start({ ...same, queryOptions });
  await admin.runWhen(jobId, ({ status }) => status === 'RUNNING');
  const count = async () => (await admin.ok('GET', `/api/events?type=${STARTED}`)).total;
  const before = await count();
  expect((await admin.send('POST', '/data-comparison/runs', same)).status).toBe(409);
  expect(await count()).toBe(before);
  await admin.ok('DELETE', `/data-comparison/runs/${jobId}`);
  await admin.validate(same);
  expect((await stored(jobId)).map(({ type }) => type)).toEqual([STARTED]);
});

test("a failure carries its message, unless the database's words could quote a hidden value", async () => {
  const failing = { ...same, queryOptions: { whereConditionSource: 'CAST(v AS int) = 1' } };
  const run = await admin.validate(failing);
  const [, failed] = await stored(run.jobId);
  const { errorCode, errorMessage } = run;
  expect(failed).toMatchObject({ type: FAILED, severity: 'CRITICAL', data: { errorCode, errorMessage } });
  expect(failed.data.message).toContain('"private"');

  const policy = `/api/connections/${pipeline.sourceConnectionId}/policy`;
  await admin.ok('PUT', policy, { maskedColumns: [{ table: 'same', column: 'v', roles: ['OPERATOR'] }] });
  const masked = await admin.validate(failing);
  expect(masked.errorMessage).toContain('"private"');
  const texts = [await stored(masked.jobId)];

  await admin.ok('PUT', policy, { deniedTables: [{ table: 'same', roles: ['OPERATOR'] }] });
  const [operator, manager] = [await admin.addUser('OPERATOR'), await admin.addUser('MANAGER')];
  const denied = await admin.validate(failing);
  const path = `/data-comparison/runs/${denied.jobId}`;
  texts.push(await stored(denied.jobId), await operator.ok('POST', `${path}/cancel`));
  for (const read of [path, '/data-comparison/runs', `/api/pipelines/${pipeline.id}/entities`])
    texts.push(await operator.ok('GET', read));
  expect((await manager.ok('GET', path)).errorMessage).toContain('"private"');
  for (const text of texts.map((one) => JSON.stringify(one))) {
    expect(text).toContain('withheld');
    expect(text).not.toContain('private');
  }

  await source.run('ALTER TABLE same RENAME TO away');
  const [, lost] = await stored((await admin.validate(same)).jobId);
  await source.run('ALTER TABLE away RENAME TO same');
  await admin.ok('PUT', policy, {});
  expect(lost.data.errorMessage).toContain('there is no table "same"');
});

test('a subscription takes only its types and pipelines, and nothing while paused', async () => {
  const other = await admin.addPipeline(source, target, 'Other');
  const chosen = await addWebhook('/chosen', ['DATA_VALIDATION_COMPLETED'], { pipelineIds: [other.id] });
  const paused = await addWebhook('/paused', ALL, { enabled: false });
  await admin.validate(same);
  const { jobId } = await admin.validate(await admin.addEntity(other, { sourceTable: 'same' }));
  expect(await settled(chosen)).toHaveLength(1);
  expect(await eventsAt('/chosen', 1)).toMatchObject([{ type: COMPLETED, subject: jobId }]);

  await admin.ok('DELETE', `/api/pipelines/${other.id}`);
  await admin.ok('PATCH', `/api/webhooks/${chosen.id}`, { name: 'Kept', pipelineIds: [other.id] });
  await admin.validate(same);
  expect([(await logOf(chosen)).length, (await logOf(paused)).length]).toEqual([1, 0]);
});

test('a refused delivery is tried again later with the same id, and logged', async () => {
  receiver.answers['/flaky'] = (response, count) =>
    response.writeHead(count === 1 ? 503 : 200).end('busy\0now');
  receiver.answers['/gone'] = (response) => response.writeHead(410).end();
  const flaky = await addWebhook('/flaky', [COMPLETED], { secret: 'open sesame' });
  const gone = await addWebhook('/gone', [COMPLETED]);
  await admin.validate(same);

  const [delivery] = await settled(flaky);
  expect(delivery).toMatchObject({ status: 'DELIVERED', nextAttemptAt: null });
  expect(delivery.attempts).toMatchObject([
    { responseStatus: 503, error: 'The receiver answered 503. busy now' },
    { responseStatus: 200, error: null },
  ]);
  expect(await logOf(gone)).toMatchObject([{ status: 'FAILED', attempts: [{ responseStatus: 410 }] }]);
  const again = await admin.ok('POST', `/api/webhooks/${flaky.id}/deliveries/${delivery.id}/resend`);
  expect(again).toMatchObject({ status: 'DELIVERED', eventId: delivery.eventId });
  expect((await admin.send('POST', `/api/webhooks/${gone.id}/deliveries/${delivery.id}/resend`)).status).toBe(
    404,
  );

  const [first, second, third] = receiver.to('/flaky');
  expect(second.at - first.at).toBeGreaterThanOrEqual(2000);
  for (const { body, headers } of [second, third]) {
    expect(body).toBe(first.body);
    expect(new Webhook('open sesame', { format: 'raw' }).verify(body, headers)).toMatchObject({
      id: delivery.eventId,
    });
    expect(new Webhook(flaky.verifierSecret).verify(body, headers)).toBeTruthy();
  }
});

test('the test button reports what happened, follows no redirect, and signs with a new secret', async () => {
  receiver.answers['/moved'] = (response) =>
    response.writeHead(307, { Location: receiver.url('/lure') }).end();
  const { id, secret } = await addWebhook('/moved', [FAILED], { enabled: false });
  const path = `/api/webhooks/${id}`;
  expect(await admin.ok('POST', `${path}/test`)).toMatchObject({
    status: 'FAILED',
    attempts: [{ responseStatus: 307, error: expect.stringContaining('Redirects are not followed') }],
  });
  expect(receiver.to('/lure')).toEqual([]);

  const changed = await admin.ok('PATCH', path, { url: receiver.url('/tested'), secret: null });
  expect((await admin.ok('POST', `${path}/test`)).status).toBe('DELIVERED');
  const [{ body, headers }] = receiver.to('/tested');
  expect(new Webhook(changed.secret).verify(body, headers)).toMatchObject({
    type: 'gluesync.validation.test',
  });
  expect(() => new Webhook(secret).verify(body, headers)).toThrow();
});

test('over HTTPS an event reaches a trusted receiver, and nothing reaches any other', async () => {
  async function tested(url: string) {
    const { id, secret } = await addWebhook('', [FAILED], { url, enabled: false });
    return { secret, ...(await admin.ok('POST', `/api/webhooks/${id}/test`)).attempts[0] };
  }
  const { secret, error } = await tested(trusted.url('/'));
  const [{ body, headers }] = trusted.requests;
  expect([error, new Webhook(secret).verify(body, headers)]).toMatchObject([
    null,
    { type: 'gluesync.validation.test' },
  ]);
  expect((await tested(untrusted.url('/'))).error).toMatch(/not trusted.*NODE_EXTRA_CA_CERTS/);
  expect((await tested(misnamed.url('/'))).error).toMatch(/certificate is for another host/);
  expect((await tested(`https://${receiver.host}/plain`)).error).toMatch(/does not speak TLS/);
  expect([untrusted.requests, misnamed.requests, receiver.to('/plain')]).toEqual([[], [], []]);
});

test('a recipient who was put off gets the mail later, and nobody gets it twice', async () => {
  const lists = [
    ['first@example.com', 'later@exämple.com'],
    ['second@example.com', 'later@example.org', 'nobody@example.com'],
    ['later@example.net', 'nobody@example.com'],
  ];
  const subscriptions = [];
  for (const recipients of lists)
    subscriptions.push(
      await admin.ok('POST', '/api/email-subscriptions', { recipients, eventTypes: [STARTED] }),
    );
  onTestFinished(async () => {
    for (const { id } of subscriptions) await admin.ok('DELETE', `/api/email-subscriptions/${id}`);
  });
  const before = mail.mails.length;
  await admin.validate(same);
  const logs = await Promise.all(
    subscriptions.map(async (one) => (await settled(one, 'email-subscriptions'))[0]),
  );
  const failed = {
    status: 'FAILED',
    attempts: [{}, { error: expect.stringContaining('refused nobody@example.com') }],
  };
  expect(logs).toMatchObject([
    {
      status: 'DELIVERED',
      attempts: [{ error: expect.stringContaining('451 Try again later') }, { error: null }],
    },
    failed,
    failed,
  ]);
  expect(
    mail.mails
      .slice(before)
      .flatMap(({ recipients }) => recipients)
      .sort(),
  ).toEqual(
    lists
      .flat()
      .filter((address) => !address.startsWith('nobody'))
      .sort(),
  );
});

test('bad input is refused at its field', async () => {
  const valid = { url: receiver.url('/never'), eventTypes: [FAILED], enabled: false };
  const { id } = await admin.ok('POST', '/api/webhooks', valid);
  for (const [field, change, message] of [
    ['url', { url: outsider.url('/') }, /ROWPROOF_WEBHOOK_ALLOW/],
    ['url', { url: `http://localhost:${outsider.port}/` }, /ROWPROOF_WEBHOOK_ALLOW/],
    ['url', { url: `ftp://${receiver.host}/` }, /http:\/\/ or https:\/\//],
    ['url', { url: `http://me:mine@${receiver.host}/` }, /user name or password/],
    ['eventTypes', { eventTypes: [] }, /at least one event/],
    ['eventTypes.0', { eventTypes: ['differences'] }, /gluesync.validation.differences-found/],
    ['pipelineIds', { pipelineIds: ['unknown'] }, /no pipeline/],
    ['secret', { secret: '' }, /not be empty/],
  ] as const) {
    for (const answer of [
      await admin.send('POST', '/api/webhooks', { ...valid, ...change }),
      await admin.send('PATCH', `/api/webhooks/${id}`, change),
    ])
      expect([answer.status, answer.body.error.fields]).toEqual([
        400,
        { [field]: expect.stringMatching(message) },
      ]);
  }
  const recipients = ['a@example.com', 'b@example.com\r\nBcc: c@example.com'];
  const refused = await admin.send('POST', '/api/email-subscriptions', { recipients, eventTypes: ALL });
  expect(Object.keys(refused.body.error.fields)).toEqual(['recipients.1']);
  expect((await admin.send('GET', `/api/email-subscriptions/${id}`)).status).toBe(404);
});

test('names stay text in mail and in Slack, which both link to the run', async () => {
  const subscribe = (...recipients: string[]) =>
    admin.ok('POST', '/api/email-subscriptions', { recipients, eventTypes: [DIFFERENCES] });
  await subscribe('team@example.com', 'lead@example.com');
  const [partly, later] = [
    await subscribe('nobody@example.com', 'one@example.com'),
    await subscribe('later@example.com'),
  ];
  await addWebhook('/slack', [DIFFERENCES], { format: 'slack' });
  const { jobId } = await admin.validate(odd);
  const link = `${site.url}/data-comparison?pipelineId=${pipeline.id}&entityId=${odd.entityId}&runId=${jobId}`;

  const { subject, text, html, from, recipients, secure } = await mail.arrived('team@example.com');
  expect(subject).toBe(`[Rowproof] ${ODD_NAME} in Shop: 1 difference found`);
  expect([secure, from.value[0].address, recipients]).toEqual([
    true,
    'alerts@example.com',
    ['team@example.com', 'lead@example.com'],
  ]);
  expect(text).toContain('Source only: 1.');
  expect(text).toContain(`Open the run: ${link}`);
  expect(html).toContain(`href="${link.replaceAll('&', '&#38;')}"`);
  expect(html).not.toMatch(/<b>|<!channel>/);
  expect(await settled(partly, 'email-subscriptions')).toMatchObject([
    { status: 'FAILED', attempts: [{ error: expect.stringContaining('refused nobody@example.com') }] },
  ]);
  expect(await settled(later, 'email-subscriptions')).toMatchObject([
    { status: 'DELIVERED', attempts: [{ responseStatus: 451 }, { responseStatus: 250 }] },
  ]);

  const [{ body, headers }] = await receiver.arrived('/slack');
  expect(headers['content-type']).toMatch(/^application\/json/);
  expect(JSON.parse(body).text).toContain(
    '&lt;!channel&gt; &amp; &lt;b&gt;x&lt;/b&gt; in Shop: 1 difference found',
  );
  expect(body).not.toContain('<!channel>');
  expect(body).toContain(`<${link.replaceAll('&', '&amp;')}|`);
});

test('a failed schedule reaches webhooks, mail and flows, with its failure text and its runs, in each pipeline', async () => {
  const other = await admin.addPipeline(source, target, 'Second');
  const second = await admin.addEntity(other, { sourceTable: ODD_NAME });
  await addWebhook('/schedules', [SCHEDULE_FAILED]);
  await admin.ok('POST', '/api/email-subscriptions', {
    recipients: ['night@example.com'],
    eventTypes: [SCHEDULE_FAILED],
    pipelineIds: [other.id],
  });
  const action = ({ pipelineId, entityId }) => ({
    task_type: 'entity_validate',
    pipeline_id: pipelineId,
    entity_ids: [entityId],
  });
  const flow = await admin.ok('POST', '/api/triggers', {
    name: 'Then',
    platform_event: SCHEDULE_FAILED,
    platform_event_pipeline_id: other.id,
    events: [action(same)],
  });
  const job = await addOneOff(admin, {
    ...action(same),
    chained_events: [action(odd), { ...action(second), execution_mode: 'sync' }],
  });
  expect(await firingsWhen(admin, flow, ([first]) => first?.ended_at, 'triggers')).toMatchObject([
    { status: 'completed' },
  ]);
  const { last_error_message: errorMessage } = await admin.ok('GET', `/api/jobs/${job.id}`);
  expect(errorMessage).toContain(`entity ${second.entityId} found 1 difference(s): 1 only in source`);

  const [{ jobId: runId }] = (await admin.ok('GET', `/data-comparison/runs?pipelineId=${other.id}`)).items;
  const events = await eventsAt('/schedules', 2);
  expect(events.map(({ data }) => data.pipelineId).sort()).toEqual([pipeline.id, other.id].sort());
  expect(events.find(({ data }) => data.pipelineId === other.id)).toMatchObject({
    type: SCHEDULE_FAILED,
    severity: 'CRITICAL',
    source: `/jobs/${job.id}`,
    data: { id: job.id, name: 'Nightly', errorMessage, failed: [{ id: second.entityId, runId }] },
  });
  const { subject, text, html } = await mail.arrived('night@example.com');
  expect(subject).toBe(`[Rowproof] The schedule "Nightly" failed on ${ODD_NAME}`);
  expect(text).toContain(`Validation of "${ODD_NAME}" found 1 difference(s): 1 only in source`);
  expect(text).not.toContain(`entity ${second.entityId}`);
  expect(text).toContain(
    `Open the run of ${ODD_NAME}: ${site.url}/data-comparison?pipelineId=${other.id}&entityId=${second.entityId}&runId=${runId}`,
  );
  expect(html).not.toMatch(/<b>|<!channel>/);
});

test("an app's findings reach webhooks and mail as counts, with a link to the run", async () => {
  const eventTypes = ['gluesync.validation.rule-findings'];
  await addWebhook('/findings', eventTypes);
  await admin.ok('POST', '/api/email-subscriptions', { recipients: ['rules@example.com'], eventTypes });
  const app = await admin.ok('POST', '/api/apps', {
    name: ODD_NAME,
    connectionId: pipeline.sourceConnectionId,
  });
  const dataset = await admin.ok('POST', `/api/apps/${app.id}/datasets`, {
    technicalId: 'same',
    table: 'same',
  });
  const rule = { checkType: 'starts_with', column: 'v', parameter: 'x' };
  await admin.ok('POST', `/api/datasets/${dataset.id}/rules`, rule);
  const run = await admin.ok('POST', `/api/apps/${app.id}/runs`);

  const [event] = await eventsAt('/findings', 1);
  expect(event).toMatchObject({ source: `/apps/${app.id}`, data: { appName: ODD_NAME, runId: run.id } });
  const { subject, text, html } = await mail.arrived('rules@example.com');
  expect(subject).toBe(`[Rowproof] ${ODD_NAME}: 1 row fails a rule`);
  expect(text).toContain('same: 1 of 1 row.');
  expect(text).toContain(`${site.url}/apps/${app.id}/history/${run.id}`);
  expect(html).not.toMatch(/<b>|<!channel>/);
  expect(JSON.stringify(event) + text + html).not.toContain('private');
});

test('each user has a bell of their own', async () => {
  const [usual, choosy] = [await admin.addUser('VIEWER'), await admin.addUser('VIEWER')];
  await choosy.ok('PUT', '/api/notifications/settings', {
    eventTypes: [COMPLETED],
    pipelineIds: [pipeline.id],
  });
  const counted = { ...odd, options: { countOnly: true } };
  const runs = [await admin.validate(odd), await admin.validate(counted), await admin.validate(same)];
  const bell = (user: Api) => user.ok('GET', '/api/notifications');
  const entry = (type: string, { jobId }) => ({ type, read: false, link: expect.stringContaining(jobId) });

  const { items } = await bell(usual);
  expect(items).toMatchObject([entry(DIFFERENCES, runs[1]), entry(DIFFERENCES, runs[0])]);
  expect(await usual.ok('POST', '/api/notifications/read', { ids: [items[1].id] })).toEqual({
    unreadCount: 1,
  });
  expect(await usual.ok('POST', '/api/notifications/read')).toEqual({ unreadCount: 0 });
  expect(await bell(choosy)).toMatchObject({ unreadCount: 1, items: [entry(COMPLETED, runs[2])] });
});

test.concurrent(
  'two workers on a shared store send a backlog once each, drop what is a month old, and give up on silence',
  async ({ onTestFinished }) => {
    const store = await createDatabase('postgresql');
    const shared = {
      ...env,
      DATABASE_URL: store.url,
      ROWPROOF_SECRET: 'one secret for the site and its workers',
    };
    const other = await startSite({ flags: ['--no-demo', '--no-worker'], env: shared });
    onTestFinished(() => other.stop());
    const api = other.admin;
    for (let count = 0; count < 5; count++)
      await api.ok('POST', '/api/webhooks', { url: receiver.url('/shared'), eventTypes: [STARTED] });
    const entity = await api.addEntity(await api.addPipeline(source, target), { sourceTable: 'same' });
    for (let count = 0; count < 10; count++)
      await api.ok('DELETE', `/data-comparison/runs/${await api.start(entity)}`);
    await store.run(
      `INSERT INTO "Event" (id, type, severity, source, title, message, link, data, "createdAt")
     SELECT age, '', '', '', '', '', '', '{}', now() - age::interval FROM unnest(ARRAY['29 days', '31 days']) age`,
    );

    // Slow answers keep the backlog alive until both workers are up.
    receiver.answers['/shared'] = (response) => setTimeout(() => response.end(), 200);
    const workers = [startCli(['worker'], shared), startCli(['worker'], shared)];
    const stopWorkers = () =>
      Promise.all(workers.splice(0).map(({ child, exited }) => child.kill() && exited));
    onTestFinished(stopWorkers);
    await until(
      'the backlog to go',
      async () => (await store.value(`SELECT count(*) FROM "Delivery" WHERE status = 'DELIVERED'`)) === '50',
    );
    expect(receiver.to('/shared')).toHaveLength(50);
    const aged = () => store.rows(`SELECT id FROM "Event" WHERE type = ''`);
    await until('the retention to be applied', async () => (await aged()).length < 2);
    expect(await aged()).toEqual([['29 days']]);

    await stopWorkers();
    workers.push(startCli(['worker'], { ...shared, ROWPROOF_DELIVERY_TIMEOUT_SECONDS: '0.2' }));
    receiver.answers['/mute'] = () => undefined;
    const { id } = await api.ok('POST', '/api/webhooks', {
      url: receiver.url('/mute'),
      eventTypes: [FAILED],
    });
    expect(await api.ok('POST', `/api/webhooks/${id}/test`)).toMatchObject({
      status: 'FAILED',
      attempts: [{ responseStatus: null, error: 'No answer came within 0.2 seconds.' }],
    });
  },
);
