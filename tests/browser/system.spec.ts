import { createDatabase, dropDatabases } from '../support/databases';
import { ADMIN, startCli, startSite, whenPrinted } from '../support/site';
import { button, checkScreen, expect, signIn, test as base } from './fixtures';

let env;

/** A site of its own, which has no worker. */
const test = base.extend({
  site: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const store = await createDatabase('postgresql');
      env = { DATABASE_URL: store.url, ROWPROOF_SECRET: 'one secret for the site and its worker' };
      const site = await startSite({ flags: ['--no-demo', '--no-worker'], env });
      await use(site);
      await site.stop();
      await dropDatabases();
    },
    { scope: 'worker', timeout: 120_000 },
  ],
});

test('an admin is told of a missing worker, sees it arrive, and sets the retention', async ({
  page,
  site,
}) => {
  await signIn(page, ADMIN.email, '/settings/system');
  const banner = page.getByText('No worker is running');
  await expect(banner).toBeVisible();
  await checkScreen(page, 'system-no-worker');

  const worker = startCli(['worker'], env);
  try {
    await whenPrinted(worker, /ready/);
    await page.reload();
    await expect(page.getByRole('row')).toHaveCount(2);
  } finally {
    worker.child.kill();
    await worker.exited;
  }
  await expect(banner).toBeHidden();

  const days = page.getByLabel('Days to keep runs');
  await days.fill('soon');
  await button(page, 'Save').click();
  await expect(days).toHaveAttribute('aria-invalid', 'true');
  await days.fill('90');
  const runs = page.getByLabel('Runs that keep their differences');
  await expect(runs).toHaveValue('20');
  await runs.fill('5,000');
  await button(page, 'Save').click();
  await expect(page.getByText('Saved.')).toBeVisible();
  await checkScreen(page, 'system');
  expect(await site.admin.ok('GET', '/api/settings/retention')).toMatchObject({
    runDays: 90,
    differenceRuns: 5000,
    eventDays: 30,
  });
});
