import { readFileSync } from 'node:fs';
import { createDatabase, series } from '../support/databases';
import { dump } from '../support/dump';
import { ADMIN } from '../support/site';
import { button, checkScreen, expect, signIn, test, validatorPath, verdict } from './fixtures';

test('from a cause to its preview, the fix, the undo and the evidence', async ({ page, site }) => {
  const table = 'CREATE TABLE items (id INT PRIMARY KEY, name VARCHAR(20), created TIMESTAMP)';
  const source = await createDatabase('mysql', [
    table,
    `INSERT INTO items ${series('mysql', 30, "n, CONCAT('Item ', n), TIMESTAMP '2026-03-01 10:00:00' + INTERVAL n DAY")}`,
  ]);
  const target = await createDatabase('postgresql', [
    table,
    `INSERT INTO items ${series('postgresql', 31, "n, 'Item ' || n, TIMESTAMP '2026-03-01 10:00:00' + n * INTERVAL '1 day'")}`,
    "UPDATE items SET created = created + INTERVAL '2 hours' WHERE id <= 12",
  ]);
  const pipeline = await site.admin.addPipeline(source, target, 'Orders');
  const entity = await site.admin.addEntity(pipeline);
  await site.admin.validate(entity);
  const before = await dump(target);
  await signIn(page, ADMIN.email, validatorPath(entity));
  const [dialog, history] = [page.getByRole('dialog'), page.getByRole('region', { name: 'Reconciliations' })];
  const cause = page.getByRole('region', { name: 'Causes' }).getByRole('button', { name: /2 hours later/ });

  await test.step('previews and fixes the rows of one cause', async () => {
    await cause.click();
    await button(page, 'Reconcile').click();
    await dialog.getByLabel('All 12 under this filter').check();
    await expect(dialog.getByRole('definition')).toHaveText(['0', '12', '0']);
    await button(page, 'Preview').click();
    await expect(dialog.getByLabel('SQL')).toContainText(`SET "created" = '2026-03-02 10:00:00'`);
    expect(await dump(target)).toEqual(before);
    await dialog.getByRole('button', { name: 'Reconcile' }).click();
    await expect(dialog).toContainText('12 rows were written');
    expect(await dump(target)).not.toEqual(before);
  });

  await test.step('undoes it, and the cause is back', async () => {
    await dialog.getByRole('button', { name: 'Undo' }).click();
    await expect(dialog.getByRole('definition')).toHaveText(['0', '12', '0']);
    await expect(dialog).toContainText('Updated rows to set back');
    await dialog.getByRole('button', { name: 'Undo' }).click();
    await expect(dialog).toContainText('12 rows were restored');
    await button(page, 'Done').click();
    await page.getByRole('tab', { name: 'Reconciliations' }).click();
    await expect(history).toContainText('12 rows were restored');
    await page.getByRole('tab', { name: /^Causes/ }).click();
    expect(await dump(target)).toEqual(before);
    await expect(verdict(page)).toHaveText('13 differences found');
    await expect(cause).toContainText('12 rows');
    await expect(page.getByRole('row', { name: /2026-03-02 12:00:00/ })).toBeVisible();
  });

  await test.step('is warned of a cascade, fixes everything, and gets a clean run', async () => {
    await target.run(
      'CREATE TABLE parts (item INT REFERENCES items ON DELETE CASCADE)',
      'INSERT INTO parts VALUES (31)',
    );
    await page.goto(validatorPath(entity));
    await button(page, 'Reconcile').click();
    await dialog.getByLabel('All 13').check();
    await dialog.getByLabel('Allow deletes that cascade').check();
    await dialog.getByLabel('Type items to confirm').fill('items');
    await button(page, 'Preview').click();
    await expect(dialog).toContainText('cascades to rows of "parts". Undo cannot bring those rows back.');
    await checkScreen(page, 'preview-cascade');
    await dialog.getByRole('button', { name: 'Reconcile' }).click();
    await button(page, 'Validate again').click();
    await expect(verdict(page)).toHaveText('No differences found');
  });

  await test.step('undoes from the clean run, which lists the changed row and stops looking clean', async () => {
    await target.run("UPDATE items SET name = 'Edited' WHERE id = 5");
    await page.getByRole('tab', { name: 'Reconciliations' }).click();
    await button(page, 'Undo').click();
    await dialog.getByRole('button', { name: 'Undo' }).click();
    await button(page, 'Done').click();
    await expect(history.getByLabel('Rows that were not restored')).toHaveText(/id 5.*changed since.*"name"/);
    await expect(verdict(page)).toHaveText('Out of date: a fix was undone after this run');
    await checkScreen(page, 'undo');
    await page.getByRole('tab', { name: 'Run history' }).click();
    await page
      .getByRole('region', { name: 'Run history' })
      .getByRole('button', { name: 'Completed with warnings' })
      .click();
    await expect(verdict(page)).toHaveText('13 differences found, 12 left');
  });

  await test.step('downloads the report, which needs no server', async () => {
    await button(page, 'Export').click();
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('menuitem', { name: 'HTML report' }).click(),
    ]);
    const paper = await page.context().newPage();
    await paper.setContent(readFileSync(await download.path(), 'utf8'));
    await expect(paper.getByRole('row', { name: /Time shift/ })).toContainText('2 hours later');
    await paper.setViewportSize({ width: 1024, height: 2200 });
    await checkScreen(paper, 'report');
    await paper.close();
  });

  await test.step('finds the undos in the audit log', async () => {
    await page.goto('/audit');
    await expect(page.getByRole('row', { name: /Added the pipeline "Orders"/ })).toBeVisible();
    await checkScreen(page, 'audit');
    await page.getByLabel('Action', { exact: true }).selectOption('Start undo');
    await page.reload();
    await expect(page.getByRole('row', { name: /Orders target/ })).toHaveText([
      /undo 13 writes/,
      /undo 12 writes/,
    ]);
    await button(page, 'Its history').first().click();
    await expect(page.getByRole('status')).toContainText('about one thing');
    await page.getByLabel('To', { exact: true }).fill('2020-01-01');
    await expect(page.getByRole('heading', { name: 'No entry matches' })).toBeVisible();
  });
});
