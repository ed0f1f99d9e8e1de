import { Webhook } from 'standardwebhooks';
import { startMailServer, startReceiver } from '../support/receivers';
import { ADMIN, startSite } from '../support/site';
import { button, checkScreen, expect, signIn, test as base, verdict } from './fixtures';

let receiver, mail;

/** A site of its own, which may reach the receivers. */
const test = base.extend({
  site: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      [receiver, mail] = await Promise.all([startReceiver(), startMailServer()]);
      const env = { ROWPROOF_WEBHOOK_ALLOW: receiver.host, SMTP_URL: mail.url };
      const site = await startSite({ flags: [], env });
      await use(site);
      await site.stop();
      [receiver, mail].forEach(({ stop }) => stop());
      expect(site.started.stderr).toBe('');
    },
    { scope: 'worker', timeout: 120_000 },
  ],
});
test.use({ viewport: { width: 1024, height: 900 } });

test('an admin subscribes, tests, and is told of differences three ways', async ({ page, site }) => {
  const dialog = page.getByRole('dialog');
  await signIn(page, ADMIN.email);
  await page.getByRole('link', { name: 'Settings' }).click();
  await expect(page.getByRole('navigation', { name: 'Settings' }).getByRole('link')).toHaveText([
    'Notifications',
    'Users',
    'System',
    'Audit log',
  ]);
  await checkScreen(page, 'notifications-empty');

  await button(page, 'Add webhook').click();
  await dialog.getByLabel('URL').fill('not an address');
  await dialog.getByLabel('Name').fill('On call');
  await dialog.getByLabel('Only some pipelines').check();
  await dialog.getByLabel('Demo').check();
  await button(page, 'Save').click();
  await expect(dialog.getByLabel('URL')).toHaveAccessibleDescription(/http:\/\/ or https:\/\//);
  await checkScreen(page, 'webhook-dialog');
  await dialog.getByLabel('URL').fill(receiver.url('/hook'));
  await button(page, 'Save').click();
  const secret = await page.getByLabel('Secret to copy').inputValue();
  await button(page, 'Done').click();

  receiver.answers['/hook'] = (response, count) =>
    response.writeHead(count === 1 ? 500 : 200).end('Not ready');
  await button(page, 'Send test to On call').click();
  await expect(
    page.getByText('The test of On call failed. The receiver answered 500. Not ready'),
  ).toBeVisible();

  await button(page, 'Add email subscription').click();
  await dialog.getByLabel('Recipients').fill('team@example.com, oops');
  await button(page, 'Save').click();
  await expect(dialog.getByLabel('Recipients')).toHaveAccessibleDescription(
    'Address 2: Must be an email address.',
  );
  await dialog.getByLabel('Recipients').fill('team@example.com');
  await button(page, 'Save').click();
  await expect(button(page, 'Send test to team@example.com')).toBeVisible();
  await checkScreen(page, 'notifications');

  const [pipeline] = (await site.admin.ok('GET', '/api/pipelines')).items;
  const [entity] = (await site.admin.ok('GET', `/api/pipelines/${pipeline.id}/entities`)).items;
  const run = await site.admin.validate({ pipelineId: pipeline.id, entityId: entity.id });
  const headline = `${run.totalDifferences} differences found`;
  const [, { body, headers }] = await receiver.arrived('/hook', 2);
  expect(new Webhook(secret).verify(body, headers)).toMatchObject({ subject: run.jobId });

  await button(page, 'Deliveries to On call').click();
  await expect(dialog.getByRole('row', { name: headline })).toContainText('Delivered');
  await dialog
    .getByRole('row', { name: /Failed/ })
    .getByRole('button', { name: 'Send again' })
    .click();
  await expect(dialog.getByText(/The repeat was delivered/)).toBeVisible();
  await checkScreen(page, 'delivery-log');
  await button(page, 'Close').click();

  await button(page, 'Notifications, 1 unread').click();
  await expect(dialog.getByRole('link', { name: headline })).toBeVisible();
  await checkScreen(page, 'bell');
  await dialog.getByRole('link', { name: headline }).click();
  await expect(verdict(page)).toHaveText(headline);
  await expect(button(page, 'Notifications')).toBeVisible();

  await page.setContent((await mail.arrived('team@example.com')).html);
  await page.screenshot({ path: 'test-results/screens/mail.png' });
  await expect(page.getByRole('link', { name: 'Open the run' })).toHaveAttribute(
    'href',
    new RegExp(run.jobId),
  );
});

test('a viewer sees only their places, and chooses what their bell collects', async ({ page, site }) => {
  const viewer = await site.admin.addUser('VIEWER');
  await signIn(page, viewer.email, '/settings');
  await expect(page.getByRole('navigation', { name: 'Main' }).getByRole('link')).toHaveText([
    'Pipelines',
    'Validator',
    'Workflows',
    'Apps',
    'Scheduler',
    'Connections',
    'Settings',
  ]);
  await page.getByLabel('Validation completed').check();
  await button(page, 'Save bell settings').click();
  await expect(page.getByText('Saved.')).toBeVisible();
  await page.reload();
  await expect(page.getByLabel('Validation completed')).toBeChecked();
  await expect(page.getByRole('heading', { level: 2 })).toHaveText(['Your bell']);
  await expect(page.getByRole('link', { name: 'Users' })).toBeHidden();

  const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'list_pipelines' } };
  for (const path of ['/mcp', '/mcp/http']) {
    expect((await viewer.ok('POST', path, call)).result.structuredContent.total).toBe(1);
    expect((await page.request.post(path, { data: call })).status()).toBe(401);
  }
});
