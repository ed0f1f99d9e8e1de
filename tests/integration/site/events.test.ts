import { HTTP } from 'cloudevents';
import { Webhook } from 'standardwebhooks';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { createDatabase, dropDatabases } from '../../support/databases';
import { childrenOf } from '../../support/processes';
import { startMailServer, startReceiver } from '../../support/receivers';
import { type Api, startCli, startSite, until } from '../../support/site';

const [STARTED, COMPLETED, DIFFERENCES, FAILED, RECONCILED] = [
  'started',
  'completed',
  'differences-found',
  'failed',
  'reconciled',
].map((name) => `gluesync.validation.${name}`);
const ALL = [STARTED, COMPLETED, DIFFERENCES, FAILED, RECONCILED];
const ODD_NAME = '<!channel> & <b>x</b>';

let site, admin: Api, env, receiver, outsider, mail, source, target, pipeline, same, odd, silent;

beforeAll(async () => {
  [receiver, outsider, mail] = await Promise.all([startReceiver(), startReceiver(), startMailServer()]);
  env = { ROWPROOF_WEBHOOK_ALLOW: receiver.host, SMTP_URL: mail.url };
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
  [receiver, outsider, mail].forEach(({ stop }) => stop());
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
    return log.every(({ status }) => status !== 'PENDING') && log;
  });

test('receivers that never answer hold up neither a run nor another receiver', async () => {
  receiver.answers['/silent'] = () => undefined;
  silent = [];
  for (let count = 0; count < 25; count++) silent.push(await addWebhook('/silent', [STARTED, COMPLETED]));
  await addWebhook('/prompt', [STARTED, COMPLETED]);

  expect((await admin.validate(same)).status).toBe('COMPLETED');
  expect((await eventsAt('/prompt', 2)).map(({ type }) => type)).toEqual([STARTED, COMPLETED]);
  // Each has one request open, which has not yet timed out.
  expect(await receiver.arrived('/silent', 25)).toHaveLength(25);
  expect((await logOf(silent[0])).map(({ attempts }) => attempts)).toEqual([[], []]);
  await admin.ok('PATCH', `/api/webhooks/${silent[0].id}`, { enabled: false });
  for (const { id } of silent.slice(1)) await admin.ok('DELETE', `/api/webhooks/${id}`);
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
  expect((await admin.send('GET', '/api/webhooks')).text).not.toContain(webhook.secret);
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

test("a failure carries its message, unless the database's words could quote a masked value", async () => {
  const failing = { ...same, queryOptions: { whereConditionSource: 'CAST(v AS int) = 1' } };
  const run = await admin.validate(failing);
  const [, failed] = await stored(run.jobId);
  const { errorCode, errorMessage } = run;
  expect(failed).toMatchObject({ type: FAILED, severity: 'CRITICAL', data: { errorCode, errorMessage } });
  expect(failed.data.message).toContain('"private"');

  const policy = `/api/connections/${pipeline.sourceConnectionId}/policy`;
  await admin.ok('PUT', policy, { maskedColumns: [{ table: 'same', column: 'v', roles: ['OPERATOR'] }] });
  const masked = JSON.stringify(await stored((await admin.validate(failing)).jobId));
  await admin.ok('PUT', policy, {});
  expect(masked).toContain('withheld');
  expect(masked).not.toContain('private');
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

  const { subject, text, html, from, recipients } = await mail.arrived('team@example.com');
  expect(subject).toBe(`[Rowproof] ${ODD_NAME} in Shop: 1 difference found`);
  expect([from.value[0].address, recipients]).toEqual([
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

test('each user has a bell of their own', async () => {
  const [usual, choosy] = [await admin.addUser('VIEWER'), await admin.addUser('VIEWER')];
  await choosy.ok('PUT', '/api/notifications/settings', {
    eventTypes: [COMPLETED],
    pipelineIds: [pipeline.id],
  });
  const runs = [await admin.validate(odd), await admin.validate(odd), await admin.validate(same)];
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

test('two workers on a shared store send a backlog once each, and drop what is a month old', async () => {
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
  onTestFinished(() => Promise.all(workers.map(({ child, exited }) => child.kill() && exited)));
  await until(
    'the backlog to go',
    async () => (await store.value(`SELECT count(*) FROM "Delivery" WHERE status = 'DELIVERED'`)) === '50',
  );
  expect(receiver.to('/shared')).toHaveLength(50);
  expect(await store.rows(`SELECT id FROM "Event" WHERE type = ''`)).toEqual([['29 days']]);
});

test('an attempt that gets no answer is given up', async () => {
  const attempt = await until('the timeout', async () => (await logOf(silent[0])).at(-1).attempts[0]);
  expect(attempt).toMatchObject({ responseStatus: null, error: 'No answer came within 15 seconds.' });
});

test('events raised just before kill -9 arrive after the restart, with their ids', async () => {
  receiver.answers['/crash'] = () => undefined;
  await addWebhook('/crash', [STARTED, DIFFERENCES]);
  const { jobId } = await admin.validate(odd);
  const raised = await stored(jobId);
  // The first is in flight, and the second has never been tried.
  expect(await receiver.arrived('/crash')).toHaveLength(1);
  for (const { pid } of [site.started.child, ...childrenOf(site.started)]) process.kill(pid, 'SIGKILL');
  await site.started.exited;
  expect(site.started.stderr).toBe('');

  delete receiver.answers['/crash'];
  site = await startSite({ env, dataDirectory: site.dataDirectory });
  const [started, ended] = raised.map(({ id, type }) => ({ id, type }));
  expect(await eventsAt('/crash', 3)).toMatchObject([started, started, ended]);
  expect(outsider.requests).toEqual([]);
});
