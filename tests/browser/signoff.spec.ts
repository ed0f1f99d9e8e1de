import { writeFileSync } from 'node:fs';
import { createDatabase } from '../support/databases';
import { dump } from '../support/dump';
import { ADMIN, runCli } from '../support/site';
import { button, checkScreen, expect, signIn, test } from './fixtures';

test.use({ viewport: { width: 1366, height: 768 }, permissions: ['clipboard-read', 'clipboard-write'] });

test('a damaged database goes from Fail to a verified Pass, and undo gives the damage back', async ({
  page,
  site,
}, testInfo) => {
  const tables = (counter: string) => [
    `CREATE TABLE customers (id ${counter} PRIMARY KEY, email VARCHAR(60) NOT NULL)`,
    'CREATE TABLE orders (id INT PRIMARY KEY, customer_id INT NOT NULL, total DECIMAL(8,2), FOREIGN KEY (customer_id) REFERENCES customers (id))',
    'CREATE INDEX by_customer ON orders (customer_id)',
    'CREATE TABLE regions (id INT PRIMARY KEY)',
    'INSERT INTO regions VALUES (1), (2)',
  ];
  const source = await createDatabase('mysql', [
    ...tables('INT AUTO_INCREMENT'),
    'ALTER TABLE customers ADD CONSTRAINT one_email UNIQUE (email)',
    'CREATE VIEW large_orders AS SELECT id FROM orders WHERE total > 100',
    "INSERT INTO customers VALUES (1, 'a@example.com'), (2, 'b@example.com')",
    'INSERT INTO orders VALUES (1, 1, 10.50), (2, 2, 200)',
  ]);
  const target = await createDatabase('postgresql', [
    ...tables('SERIAL'),
    "INSERT INTO customers VALUES (1, 'a@example.com'), (3, 'gone@example.com')",
    'INSERT INTO orders VALUES (1, 1, 10.05), (3, 3, 1)',
  ]);
  const pipeline = await site.admin.addPipeline(source, target, 'Cut-over');
  // An undo leaves the sequences where they are.
  const rows = async () => (await dump(target)).filter((line) => !line.includes('setval'));
  const damaged = await rows();
  await signIn(page, ADMIN.email, `/pipelines/${pipeline.id}`);
  const band = page.getByRole('region', { name: 'Sign-off verdict' });
  const [verdict, dialog] = [band.getByRole('heading'), page.getByRole('dialog').last()];
  const row = (table: string) => page.getByRole('row', { name: new RegExp(`^${table}`) });

  await test.step('fails, with what blocks the cut-over first', async () => {
    await page.getByRole('link', { name: 'Sign-off' }).click();
    await expect(page.getByRole('heading', { name: 'Can you cut over?' })).toBeVisible();
    await checkScreen(page, 'signoff-empty');
    await button(page, 'Start sign-off').click();
    await expect(verdict).toHaveText('Fail: not ready to cut over, with 5 differences and 3 findings');
    await expect(page.getByRole('row')).toHaveText([/^Table/, /^Views/, /^customers/, /^orders/, /^regions/]);
    await checkScreen(page, 'signoff-fail');
    await expect(button(page, 'Sign off')).toBeDisabled();
    await row('orders').getByRole('link').click();
    await expect(page.getByRole('grid')).toContainText('10.05');
    await page.getByRole('link', { name: 'Back to the sign-off' }).click();
  });

  await test.step('accepts the view in place, and repairs all the rows', async () => {
    await row('Views').getByRole('button').click();
    await button(page, /^Accept the finding/).click();
    await dialog.getByLabel('Reason').fill('Rebuilt in the warehouse');
    await button(page, 'Accept').click();
    await expect(dialog.getByRole('listitem')).toContainText('Accepted');
    await button(page, 'Done').click();
    await expect(verdict).toContainText('2 findings; 1 difference accepted');

    await button(page, 'Repair all').click();
    await expect(button(page, 'Repair')).toBeEnabled();
    await checkScreen(page, 'repair-all');
    await button(page, 'Repair').click();
    await expect(dialog).toContainText('5 rows were written');
    await button(page, 'Done').click();
    await expect(band).toContainText('5 differences have been repaired');
    await expect(verdict).toContainText('Fail');
  });

  await test.step('passes after the copied statements, and says what changed', async () => {
    await button(page, 'All findings').click();
    await button(page, 'Copy all statements').click();
    await expect(button(page, 'Copied 2 statements')).toBeVisible();
    await checkScreen(page, 'signoff-findings');
    await target.run(await page.evaluate<string>('navigator.clipboard.readText()'));
    await button(page, 'Done').click();
    await button(page, 'Start sign-off').click();
    await expect(verdict).toContainText('Pass: nothing blocks the cut-over of 3 tables');
    await expect(band).toContainText('2 tables now pass, differences went from 5 to 0, 2 findings are gone.');
    await expect(row('customers')).toContainText('2 differences, 2 findings');
  });

  await test.step('signs off, with evidence that verifies', async () => {
    await button(page, 'Sign off').click();
    await dialog.getByRole('button', { name: 'Sign off' }).click();
    await expect(band).toContainText(`Signed off by ${ADMIN.email}`);
    await page.setViewportSize({ width: 820, height: 900 });
    await checkScreen(page, 'signoff-pass');
    const key = testInfo.outputPath('public.pem');
    const download = page.waitForEvent('download');
    await page.getByText('Download evidence').click();
    await button(page, 'Public key').click();
    await expect(dialog).toContainText('BEGIN PUBLIC KEY');
    writeFileSync(key, await dialog.getByText('BEGIN PUBLIC KEY').innerText());
    await button(page, 'Done').click();
    const file = await (await download).path();
    expect(await runCli(['evidence', 'verify', file, '--public-key', key])).toMatchObject({ code: 0 });
  });

  await test.step('opens the first sign-off, and undoes its repair', async () => {
    await button(page, 'History').click();
    await dialog.getByRole('link', { name: 'Fail' }).click();
    await expect(band).toContainText('This is an earlier sign-off');
    await button(page, 'Undo repair').click();
    await dialog.getByRole('button', { name: 'Undo' }).click();
    await expect(dialog).toContainText('5 rows were restored');
    await expect(dialog).toContainText('The sequences that were advanced stay as they are.');
    await button(page, 'Done').click();
    expect(await rows()).toEqual(damaged);
    await page.getByRole('link', { name: 'Open the latest' }).click();
    await expect(band).toContainText('Out of date: a fix was undone');
    await expect(verdict).toContainText('Passed when it was signed off, but is out of date now');
    await checkScreen(page, 'signoff-outdated');
  });
});
