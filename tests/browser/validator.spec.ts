import { createDatabase, series } from '../support/databases';
import { ADMIN } from '../support/site';
import { button, checkScreen, expect, signIn, test, validatorPath, verdict } from './fixtures';

/** 200 rows differ, each in one of 40 columns, and the first in the last but one. Ten more columns give a notice each. */
async function createWide() {
  const columns = Array.from({ length: 60 }, (_, index) => `field_${index + 1}`);
  const create = (valueOf: (place: number) => string) =>
    createDatabase('postgresql', [
      `CREATE TABLE items (id INT PRIMARY KEY, ${columns.map((name) => `${name} text`).join()})`,
      `INSERT INTO items ${series('postgresql', 200, ['n', ...columns.map((_, index) => valueOf(index + 1))].join())}`,
    ]);
  return Promise.all([
    create(() => "'value ' || n"),
    create((place) =>
      place <= 10
        ? "'value ' || n || ' '"
        : `CASE WHEN 60 - n % 40 = ${place} THEN 'VALUE ' ELSE 'value ' END || n`,
    ),
  ]);
}

test('the grid fills the window, opens on a red cell, and is searched, filtered and gone back in', async ({
  page,
  site,
}) => {
  const [source, target] = await createWide();
  const entity = await site.admin.addEntity(await site.admin.addPipeline(source, target, 'Wide'));
  const validate = (where: string) =>
    site.admin.validate({
      ...entity,
      queryOptions: { whereConditionSource: where, whereConditionTarget: where },
    });
  await validate('id = 7');
  const run = await validate('id > 0');
  expect(run.notices).toHaveLength(10);
  await page.setViewportSize({ width: 1366, height: 768 });
  await signIn(page, ADMIN.email, validatorPath(entity));
  const [grid, dialog] = [page.getByRole('grid'), page.getByRole('dialog')];
  const [keys, red] = [grid.getByRole('rowheader'), grid.locator('[data-differs]')];
  const search = page.getByLabel('Search by key');
  const whole = { ratio: 0.98 };

  for (const width of [820, 1366]) {
    await test.step(`12 rows and the first red cell are in view at ${width} px`, async () => {
      await page.setViewportSize({ width, height: 768 });
      await expect(keys.nth(11)).toHaveText('12');
      await expect(keys.nth(11)).toBeInViewport(whole);
      for (const side of [0, 1]) {
        await expect(red.nth(side)).toHaveAttribute('data-differs', 'field_59');
        await expect(red.nth(side)).toBeInViewport(whole);
      }
      expect(await page.evaluate('document.documentElement.scrollHeight')).toBe(768);
      await checkScreen(page, `wide-${width}`);
    });
  }
  await expect(page.getByRole('tab', { name: 'Causes 40' })).toBeVisible();

  await test.step('moving to a row brings its red cell in', async () => {
    await grid.press('PageDown');
    await expect(
      grid
        .getByRole('row', { name: /VALUE 13\b/ })
        .locator('[data-differs]')
        .last(),
    ).toBeInViewport(whole);
  });

  await test.step('Back and Forward retrace a search, a cause and a run', async () => {
    const found = ['19', '119', '190', '191', '192', '193', '194', '195', '196', '197', '198', '199'];
    await search.fill('19');
    await expect(keys).toHaveText(found);
    await page.getByLabel('Filter by cause').selectOption('Letter case · field_21 (5)');
    await expect(keys).toHaveText(['119', '199']);
    await page.getByRole('tab', { name: /^Notices/ }).click();
    await checkScreen(page, 'searched');
    await page.getByRole('tab', { name: 'Run history' }).click();
    await button(page, 'Completed with warnings').last().click();
    await expect(keys).toHaveText(['7']);
    await checkScreen(page, 'one-difference');

    await page.goBack();
    await expect(keys).toHaveText(['119', '199']);
    await page.goBack();
    await expect(keys).toHaveText(found);
    await page.goBack();
    await expect(search).toHaveValue('');
    await expect(grid).toHaveAttribute('aria-rowcount', '202');
    await page.goForward();
    await page.goForward();
    await expect(search).toHaveValue('19');
    await expect(keys).toHaveText(['119', '199']);
  });

  const fixed = () =>
    target.rows("SELECT id FROM items WHERE id % 40 = 39 AND field_21 LIKE 'v%' ORDER BY id");
  await test.step('Reconcile takes the rows that are shown', async () => {
    await button(page, 'Reconcile').click();
    await dialog.getByLabel('All 2 under this filter').check();
    await dialog.getByRole('button', { name: 'Reconcile' }).click();
    await button(page, 'Done').click();
    expect(await fixed()).toEqual([['119'], ['199']]);
  });

  await test.step('Run again takes the mapping that the entity has now', async () => {
    await page.getByRole('link', { name: 'Entity settings' }).click();
    await page.getByLabel('Target column of field_59').selectOption('Not copied');
    await button(page, 'Save entity').click();
    await page.getByText('Saved.').waitFor();
    await page.getByRole('link', { name: 'Validate', exact: true }).click();
    await button(page, 'Run again').click();
    await button(page, 'Start validation').click();
    await expect(verdict(page)).toContainText('193 differences found');
  });

  await test.step('the undo outlives the entity and the pipeline, and says what it will write before it does', async () => {
    await site.admin.ok('DELETE', `/api/pipelines/${entity.pipelineId}/entities/${entity.entityId}`);
    await page.goto(`/pipelines/${entity.pipelineId}`);
    await expect(button(page, 'Undo')).toBeVisible();
    await site.admin.ok('DELETE', `/api/pipelines/${entity.pipelineId}`);
    await page.getByRole('link', { name: 'All reconciliations' }).click();
    await expect(page.getByRole('heading', { name: 'Reconciliations', level: 1 })).toBeVisible();
    await page
      .getByRole('listitem')
      .filter({ hasText: 'Wide target' })
      .getByRole('button', { name: 'Undo' })
      .click();
    await expect(dialog).toContainText('Writes to items on Wide target');
    await expect(dialog.getByRole('definition')).toHaveText(['0', '2', '0']);
    await checkScreen(page, 'undo-confirmation');
    expect(await fixed()).toHaveLength(2);
    await dialog.getByRole('button', { name: 'Undo' }).click();
    await expect(dialog).toContainText('2 rows were restored');
    expect(await fixed()).toEqual([]);
  });
});
