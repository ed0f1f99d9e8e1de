import { lockItems } from '../support/faults';
import { addTables, damage } from '../support/scheduler';
import { ADMIN } from '../support/site';
import { button, checkScreen, expect, signIn, test, validatorPath, verdict } from './fixtures';

test('only the rows that were chosen are written, and a reconciliation can be cancelled', async ({
  page,
  site,
}) => {
  const { pipeline, ids, target } = await addTables(site.admin, { items: damage('items') }, 'Choices');
  const entity = { pipelineId: pipeline.id, entityId: ids.items };
  await site.admin.validate(entity);
  await signIn(page, ADMIN.email, validatorPath(entity));
  const dialog = page.getByRole('dialog');
  const [confirm, tiles] = [
    dialog.getByRole('button', { name: 'Reconcile' }),
    dialog.getByRole('definition'),
  ];
  const keys = page.getByRole('grid').getByRole('rowheader');
  const rows = async () => (await target.rows('SELECT id, v FROM items ORDER BY id')).join(' ');
  async function expectNothingChosen() {
    await button(page, 'Reconcile').click();
    await expect(dialog.getByRole('radio')).toHaveCount(2);
    await expect(dialog.getByRole('radio', { checked: true })).toHaveCount(0);
    await expect(confirm).toBeDisabled();
  }

  await test.step('"all" lapses with its filter, and the dialog chooses nothing by itself', async () => {
    await button(page, 'Source only 1').click();
    await expect(keys).toHaveText(['1']);
    await page.getByLabel('Select all').check();
    await button(page, 'Target only 2').click();
    await expect(keys).toHaveText(['6', '7']);
    await expectNothingChosen();
    await checkScreen(page, 'reconcile-nothing-ticked');

    // The address, and so the filter, can change under an open dialog.
    await dialog.getByLabel('All 2 under Target only').check();
    await page.evaluate("history.replaceState(null, '', location.href.replace(/&type=\\w+/, ''))");
    await expect(page.locator('[role=rowheader]')).toHaveCount(6);
    await expect(tiles).toHaveText(['0', '0', '2']);
    await button(page, 'Cancel').click();
  });

  await test.step('a tick outlasts a counter that hides its row, and is all that is written', async () => {
    await page.getByLabel('Select id 2').check();
    await button(page, 'Target only 2').click();
    await expect(keys).toHaveText(['6', '7']);
    await expect(page.getByText('1 selected', { exact: true })).toBeVisible();
    await button(page, 'Reconcile').click();
    await expect(dialog.getByLabel('This 1 row')).toBeChecked();
    await expect(tiles).toHaveText(['0', '1', '0']);
    await confirm.click();
    await button(page, 'Done').click();
    expect(await rows()).toBe('2,2 3,-3 4,-4 5,5 6,6 7,7');
    await expect(verdict(page)).toHaveText('6 differences found, 5 left');
  });

  await test.step('the fixed row stays in its run, marked, and cannot be chosen', async () => {
    await button(page, 'Target only 2').click();
    await expect(keys).toHaveText(['1', '3', '4', '6', '7']);
    await button(page, 'Show 1 fixed').click();
    await expect(keys).toHaveText(['1', '2', '3', '4', '6', '7']);
    const fixed = page.getByRole('grid').getByRole('row', { name: /Fixed/ });
    await expect(fixed.getByRole('rowheader')).toHaveText('2');
    await expect(fixed.locator('[data-differs]')).toHaveCount(0);
    await page.getByLabel('Select all').check();
    await expect(page.getByText('All 5 selected')).toBeVisible();
    await expect(fixed.getByRole('checkbox', { checked: false })).toBeDisabled();
    await page.getByRole('tab', { name: 'Run history' }).click();
    const run = page.getByRole('region', { name: 'Run history' }).getByRole('listitem');
    await expect(run).toContainText('Rows that differ 3 · 1 reconciled, 5 left');
    await checkScreen(page, 'fixed-row');
    await button(page, 'Hide 1 fixed').click();
    await expect(keys).toHaveCount(5);
    await button(page, 'Target only 2').click();
  });

  await test.step('a reload leaves nothing chosen', async () => {
    await page.getByLabel('Select id 6').check();
    await page.reload();
    await expect(keys).toHaveText(['6', '7']);
    await expectNothingChosen();
  });

  await test.step('Cancel stops a reconciliation and an undo that wait for a lock', async () => {
    const unlock = await lockItems(target);
    await dialog.getByLabel('All 2 under Target only').check();
    await confirm.click();
    await expect(button(page, 'Go on in the background')).toBeVisible();
    await checkScreen(page, 'reconcile-running');
    await dialog.getByRole('button', { name: 'Cancel' }).click();
    await expect(dialog).toContainText(`Cancelled by ${ADMIN.email}.`);
    await button(page, 'Done').click();

    const history = page.getByRole('region', { name: 'Reconciliations' });
    await page.getByRole('tab', { name: 'Reconciliations' }).click();
    await history.getByRole('button', { name: 'Undo' }).click();
    await dialog.getByRole('button', { name: 'Undo' }).click();
    await button(page, 'Go on in the background').click();
    await history.getByRole('button', { name: 'Cancel' }).click();
    await expect(history).toContainText('The rest can be undone later.');
    await checkScreen(page, 'reconcile-cancelled');
    await unlock();
    await button(page, 'Undo the rest').click();
    await dialog.getByRole('button', { name: 'Undo' }).click();
    await button(page, 'Done').click();
    await expect(history).toContainText('1 row was restored');
    expect(await rows()).toBe('2,-2 3,-3 4,-4 5,5 6,6 7,7');
  });
});
