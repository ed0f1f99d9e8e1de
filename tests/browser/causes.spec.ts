import { createDatabase, series } from '../support/databases';
import { createItems } from '../support/shop';
import { button, checkScreen, expect, signIn, test, validatorPath, verdict } from './fixtures';

async function createOrders() {
  const table = (stamp: string) =>
    `CREATE TABLE items (id INT PRIMARY KEY, created ${stamp}, email VARCHAR(40), price DECIMAL(10,2), note VARCHAR(60))`;
  const values =
    "n, TIMESTAMP '2026-03-01 10:00:00', CONCAT('user', n, '@example.com'), n * 1.37, CONCAT('<b>Leave it at door ', n, '</b>')";
  const [source, target] = await Promise.all([
    createDatabase('mysql', [table('DATETIME'), `INSERT INTO items ${series('mysql', 2000, values)}`]),
    createDatabase('postgresql', [
      table('timestamp'),
      `INSERT INTO items ${series('postgresql', 2000, values)}`,
      "UPDATE items SET created = created + INTERVAL '2 hours' WHERE id BETWEEN 300 AND 1499",
      'UPDATE items SET email = upper(email) WHERE id % 25 = 0',
      'UPDATE items SET note = left(note, 16) WHERE id <= 30',
      'UPDATE items SET price = price + id WHERE id IN (7, 1650)',
      'DELETE FROM items WHERE id BETWEEN 1701 AND 1720 OR id > 1960',
    ]),
  ]);
  return { source, target };
}

test('causes and charts filter the grid, and a cause can be tolerated or fixed by itself', async ({
  page,
  site,
}) => {
  const { source, target } = await createOrders();
  const entity = await site.admin.addEntity(await site.admin.addPipeline(source, target, 'Orders'));
  await site.admin.validate(entity);
  await signIn(page, (await site.admin.addUser('MANAGER')).email, validatorPath(entity));
  const causes = page.getByRole('region', { name: 'Causes' });
  const grid = page.getByRole('grid');
  const firstKey = grid.getByRole('rowheader').first();
  const shift = causes.getByRole('button', {
    name: 'created is exactly 2 hours later on the target in 1,200 rows.',
  });
  await expect(shift).toBeVisible();
  await expect(firstKey).toHaveText('1');
  await checkScreen(page, 'causes');

  await test.step('a sentence filters the grid and narrows its columns, and the address keeps that', async () => {
    await shift.click();
    await page.reload();
    await expect(firstKey).toHaveText('300');
    await expect(grid).toHaveAttribute('aria-rowcount', '1202');
    await expect(grid.getByRole('columnheader', { name: /email/ })).toHaveCount(0);
  });

  await test.step('so does each chart, by keyboard too', async () => {
    await button(page, 'price: 2 rows').click();
    await expect(grid.getByRole('rowheader')).toHaveText(['7', '1650']);
    await causes.getByRole('toolbar').getByRole('button').first().focus();
    await page.keyboard.press('ArrowRight');
    await page.keyboard.press('Enter');
    await expect(grid.getByRole('rowheader')).toHaveText(['75']);
  });

  await test.step("Select all means the cause's rows, less those unticked", async () => {
    await causes
      .getByRole('button', { name: /40 rows are missing from the target, all of them the newest/ })
      .click();
    await expect(firstKey).toHaveText('1961');
    await page.getByLabel('Select all').click();
    await page.getByLabel('Select id 1961').click();
    await expect(page.getByText('39 selected')).toBeVisible();
    await button(page, 'Reconcile').click();
    await page
      .getByRole('dialog')
      .getByRole('button', { name: /^Reconcile/ })
      .click();
    await button(page, 'Done').click();
    await expect(causes).toContainText('1 row is missing from the target');
    expect(await target.value('SELECT count(*) FROM items')).toBe('1979');
  });

  await test.step('the offered re-run tolerates its cause, and marks what it finds', async () => {
    await target.run('DELETE FROM items WHERE id = 2000');
    await button(page, 'Run again tolerating time zone shifts').click();
    await expect(verdict(page)).toHaveText('129 differences found; 1,200 values tolerated');
    await expect(causes).not.toContainText('2 hours');
    await expect(button(page, 'Persisting 128')).toBeVisible();
    await page.setViewportSize({ width: 1024, height: 900 });
    await button(page, 'Causes and more').click();
    await checkScreen(page, 'causes-marked');
    await button(page, 'Back after a fix 1').click();
    await expect(grid.getByRole('rowheader')).toHaveText(['2000']);
    await expect(grid.getByRole('gridcell', { name: 'Source only Back' })).toBeVisible();
  });

  await test.step('a run that has lost its entity opens by its id', async () => {
    const runId = new URL(page.url()).searchParams.get('runId');
    await site.admin.ok('DELETE', `/api/pipelines/${entity.pipelineId}/entities/${entity.entityId}`);
    await page.goto(`/data-comparison?runId=${runId}`);
    await button(page, 'Causes and more').click();
    await expect(causes).toContainText('email differs only in letter case');
    await expect(page.getByRole('button', { name: /^Run again/ })).toHaveCount(0);
    await expect(firstKey).toHaveText('1');
    await checkScreen(page, 'lone-run');
  });
});

test('the home page says whether everything is in sync', async ({ page, site }) => {
  const { source, target } = await createItems(40, 10);
  const pipeline = await site.admin.addPipeline(source, target, 'Stock');
  const entity = await site.admin.addEntity(pipeline);
  await site.admin.validate(entity);
  await target.run('ALTER TABLE items RENAME TO lost');
  await site.admin.validate(entity);
  await target.run('ALTER TABLE lost RENAME TO items');
  await page.setViewportSize({ width: 1024, height: 768 });
  await signIn(page, (await site.admin.addUser('OPERATOR')).email);
  const card = page.locator('section', { has: page.getByRole('heading', { name: 'Stock', exact: true }) });
  const row = card.getByRole('row', { name: /^items/ });
  await page.getByLabel('Find an entity').fill('stock');
  await expect(page.getByRole('heading', { name: 'Demo' })).toBeHidden();
  await expect(card).toContainText('1 of 1 source table covered');
  await expect(row).toContainText('The run failed: a table is missing');

  await target.run('UPDATE items SET v = id WHERE id < 40');
  await button(page, 'Validate Stock').click();
  await expect(row).toContainText('1 difference found');
  await expect(row).toContainText('just now');
  await expect(row).toContainText('1 difference; Failed; 4 differences');
  await expect(row).toContainText('3 fewer');
  await expect(page.getByRole('region', { name: 'Is everything in sync?' }).getByRole('heading')).toHaveText(
    /^\d+ of \d+ entities differs?$/,
  );
  await checkScreen(page, 'home-status');

  await target.run('UPDATE items SET v = id');
  await button(page, 'Validate Stock').click();
  await expect(row).toContainText('No differences found');
  await page.getByRole('button', { name: /^In sync/ }).click();
  await expect(
    page.getByRole('link', { name: /differences? found/ }).filter({ hasNotText: 'No differences' }),
  ).toHaveCount(0);
  await row.getByRole('link', { name: /^items/ }).click();
  await expect(verdict(page)).toHaveText('No differences found');
});

test('a cell and a cause are accepted, pass the next run, and can be withdrawn', async ({ page, site }) => {
  const create = (...damage: string[]) =>
    createDatabase('postgresql', [
      'CREATE TABLE items (id int PRIMARY KEY, name text, price int)',
      `INSERT INTO items ${series('postgresql', 20, "n, 'Item ' || n, n")}`,
      ...damage,
    ]);
  const [source, target] = await Promise.all([
    create(),
    create('UPDATE items SET name = upper(name) WHERE id < 6', 'UPDATE items SET price = 99 WHERE id = 1'),
  ]);
  const entity = await site.admin.addEntity(await site.admin.addPipeline(source, target, 'Prices'));
  await site.admin.validate(entity);
  await signIn(page, (await site.admin.addUser('MANAGER')).email, validatorPath(entity));
  const [grid, dialog] = [page.getByRole('grid'), page.getByRole('dialog', { name: 'Accept a difference' })];
  const confirm = () => dialog.getByRole('button', { name: 'Accept' }).click();

  await grid.getByRole('rowheader').first().dblclick();
  await button(page, 'Accept').click();
  await dialog.getByLabel('Only price in this row').check();
  await confirm();
  await expect(dialog).toContainText('Must not be empty');
  await dialog.getByLabel('Reason').fill('Corrected on the target');
  await dialog.getByLabel('Last day').fill('2099-06-30');
  await checkScreen(page, 'accept-dialog');
  await confirm();
  await expect(verdict(page)).toHaveText('5 differences found; 1 difference accepted');

  await button(page, 'Accept this cause').click();
  await dialog.getByLabel('Reason').fill('Capitals are wanted');
  await confirm();
  await expect(verdict(page)).toHaveText('5 differences found, none left; 5 differences accepted');

  await site.admin.validate(entity);
  await page.goto(validatorPath(entity));
  await expect(verdict(page)).toHaveText('No open differences; 5 differences accepted');
  await expect(grid.getByText('Accepted')).toHaveCount(5);
  await checkScreen(page, 'accepted-rows');
  await grid.getByRole('rowheader').first().dblclick();
  await expect(page.getByRole('dialog')).toContainText('through 2099-06-30: Corrected on the target');

  await page.goto(`/pipelines/${entity.pipelineId}`);
  const list = page.getByRole('region', { name: 'Accepted differences' });
  await expect(list.getByRole('row')).toHaveCount(3);
  await checkScreen(page, 'acceptances');
  await button(page, /^Actions for the cause/).click();
  await page.getByRole('menuitem', { name: 'Withdraw' }).click();
  await button(page, 'Withdraw').click();
  await expect(list.getByRole('row')).toHaveCount(2);
  await expect(page.getByText(/Out of date: an acceptance ended/)).toBeVisible();
});
