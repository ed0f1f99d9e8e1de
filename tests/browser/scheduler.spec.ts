import { addTables, damage, reportOnlyText } from '../support/scheduler';
import { button, checkScreen, expect, signIn, test, verdict } from './fixtures';

test('a manager creates a schedule, runs it and reads its failure, then adds a trigger flow', async ({
  page,
  site,
}) => {
  const { ids } = await addTables(
    site.admin,
    { invoices: damage('invoices'), notes: [], stock: [] },
    'Ledger',
  );
  await signIn(page, (await site.admin.addUser('MANAGER')).email, '/scheduler/schedules');
  await page.setViewportSize({ width: 1024, height: 800 });
  const dialog = page.getByRole('dialog');
  const history = page.getByRole('region', { name: 'History' });
  await expect(page.getByRole('heading', { name: 'No schedules yet' })).toBeVisible();

  await test.step('each error shows at its field, and the timing shows in words', async () => {
    await button(page, 'Add schedule').click();
    await page.getByLabel('Name').fill('Nightly <b>books</b>');
    await page.getByLabel('Pipeline').selectOption({ label: 'Ledger' });
    await button(page, 'Save').click();
    await expect(page.getByRole('group', { name: 'Entities' })).toHaveAccessibleDescription(
      'Must name at least one entity.',
    );
    await page.getByLabel('Set by').selectOption('Cron expression');
    await page.getByRole('textbox', { name: 'Cron expression' }).fill('61 * * * *');
    await expect(page.getByRole('textbox', { name: 'Cron expression' })).toHaveAccessibleDescription(
      /not a valid cron expression/,
    );

    await page.getByLabel('Set by').selectOption('Days and time');
    await page.getByLabel('Time', { exact: true }).fill('02:30');
    await page.getByLabel('Time zone').fill('Europe/Berlin');
    await page.getByLabel('Monday').check();
    await expect(dialog).toContainText('At 02:30, only on Monday (Europe/Berlin)');
    await expect(dialog.getByRole('list', { name: 'Next five firings' }).getByRole('listitem')).toHaveText(
      Array(5).fill(/^Mon \S+ 02:30$/),
    );
    for (const table of ['notes', 'invoices', 'stock']) await page.getByLabel(table).check();
    await expect(dialog.getByRole('alert')).toHaveCount(0);
    await page.getByLabel('Reconcile differences').check();
    const settling = page.getByLabel('Settling time (seconds)');
    await expect(settling).toHaveValue('60');
    await settling.fill('');
    await button(page, 'Save').click();
    await expect(settling).toHaveAccessibleDescription(/whole number of seconds from 0 to 3600/);
    await settling.fill('1,200');
    await checkScreen(page, 'schedule-form');
    await page.getByLabel('Reconcile differences').uncheck();
    await button(page, 'Save').click();
  });

  await test.step('Run now fails on the differences, and the history leads to the run', async () => {
    await expect(history).toContainText('It has not fired yet.');
    await button(page, 'Run now').click();
    await expect(history).toContainText(
      reportOnlyText(ids.invoices).replace(`entity ${ids.invoices}`, '"invoices"'),
      { timeout: 30_000 },
    );
    await expect(page.getByRole('row', { name: 'Nightly <b>books</b>' })).toContainText('Failed');
    await checkScreen(page, 'schedules');
    await history.getByRole('link', { name: 'invoices' }).click();
    await expect(verdict(page)).toHaveText('6 differences found');
    await page.goBack();
  });

  await test.step('an edit keeps what was saved, and the switch disables it', async () => {
    await button(page, /^Actions for Nightly/).click();
    await page.getByRole('menuitem', { name: 'Edit' }).click();
    await page.getByLabel('Reconcile differences').check();
    await expect(page.getByLabel('Settling time (seconds)')).toHaveValue('1200');
    await button(page, 'Add chained event').click();
    const chained = page.getByRole('group', { name: 'Chained event 1' });
    await chained.getByLabel('Action').selectOption('Run a workflow');
    await chained.getByLabel('Workflow', { exact: true }).selectOption('');
    await button(page, 'Save').click();
    await expect(chained.getByLabel('Workflow', { exact: true })).toHaveAccessibleDescription('Is required.');
    await button(page, 'Remove chained event 1').click();
    await button(page, 'Save').click();
    await expect(page.getByRole('table', { name: 'Schedules' })).toContainText(
      '3 entities in Ledger Reconciles',
    );
    await page.getByRole('switch').click();
    await expect(page.getByText('Disabled: only Run now fires it.')).toBeVisible();
  });

  await test.step("another schedule checks an app's rules, and fails on its findings", async () => {
    await button(page, 'Add schedule').click();
    await page.getByLabel('Name').fill('Quality');
    await dialog.getByLabel('Action').selectOption("Check an app's rules");
    await dialog.getByLabel('App', { exact: true }).selectOption({ label: 'Shop quality' });
    await checkScreen(page, 'schedule-app-form');
    await button(page, 'Save').click();
    await expect(history).toContainText('It has not fired yet.');
    await page.getByRole('row', { name: 'Quality' }).getByRole('button', { name: 'Run now' }).click();
    await expect(history).toContainText('App "Shop quality": 3,337 rows fail a rule.', { timeout: 30_000 });
    await expect(history.getByRole('link', { name: 'Shop quality' })).toHaveAttribute('href', /\/history\//);
  });

  await test.step('a trigger flow shows its token once, and the token fires it', async () => {
    await page.getByRole('link', { name: 'Events' }).click();
    await button(page, 'Add trigger flow').click();
    await page.getByLabel('Name').fill('After the load');
    await page.getByLabel('Pipeline').selectOption({ label: 'Ledger' });
    await page.getByLabel('stock').check();
    await checkScreen(page, 'trigger-form');
    await button(page, 'Save').click();
    const [, token, url] = /Token: (\S+)' '(\S+)'/.exec(await dialog.getByText(/^curl/).innerText());
    await button(page, 'Done').click();
    const answer = await fetch(url, { method: 'POST', headers: { 'X-Trigger-Token': token } });
    expect(await answer.json()).toMatchObject({ status: 'completed' });
    await expect(history).toContainText(/Succeeded.*Webhook/);
    await checkScreen(page, 'triggers');
  });
});
