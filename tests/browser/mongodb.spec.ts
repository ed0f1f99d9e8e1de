import { startStandaloneMongodb } from '../../scripts/servers/mongodb';
import { createCollections, dropCollections } from '../support/collections';
import { createDatabase } from '../support/databases';
import { ADMIN } from '../support/site';
import { button, checkScreen, expect, signIn, test, validate, validatorPath, verdict } from './fixtures';

let server;
test.beforeAll(async () => {
  server = await startStandaloneMongodb();
});
test.afterAll(() => dropCollections().finally(() => server?.stop()));

test('a table is mapped to the paths of a collection, and reconciled into it', async ({ page, site }) => {
  const source = await createDatabase('postgresql', [
    'CREATE TABLE orders (order_id int PRIMARY KEY, city text, units int)',
    "INSERT INTO orders VALUES (1, NULL, 42), (2, 'Lyon', 7)",
  ]);
  const target = await createCollections({ orders: [{ _id: 1, units: '42' }] }, server.url);
  const pipeline = await site.admin.addPipeline(source, target, 'Documents');
  const entity = await site.admin.addEntity(pipeline, { sourceTable: 'orders' });
  await signIn(page, ADMIN.email, `/pipelines/${pipeline.id}/entities/${entity.entityId}`);
  const dialog = page.getByRole('dialog');

  await test.step('maps the key to _id, and a column to a path that no document has', async () => {
    await page.getByLabel('Target column of order_id').selectOption('_id');
    const city = page.getByLabel('Target column of city');
    await city.selectOption('Another field…');
    await page.getByRole('textbox', { name: 'Target column of city' }).fill('address.city');
    await page.keyboard.press('Enter');
    await expect(city).toHaveValue('address.city');
    await expect(city).toBeFocused();
    await button(page, 'Save entity').click();
    await expect(page.getByText('Saved.')).toBeVisible();
    await checkScreen(page, 'collection-mapping');
  });

  await test.step('tells a string from the number that it spells, and mends it', async () => {
    await page.goto(validatorPath(entity));
    await validate(page);
    await expect(verdict(page)).toHaveText('2 differences found');
    await expect(page.locator('[data-differs]')).toHaveText([/42$/, /"42"$/]);
    await checkScreen(page, 'collection-differences');
    await button(page, 'Reconcile').click();
    await dialog.getByLabel('All 2').check();
    await dialog.getByRole('button', { name: 'Reconcile' }).click();
    await expect(dialog).toContainText('2 rows were written');
    expect(await target.db.collection('orders').find().toArray()).toEqual([
      { _id: 1, units: 42 },
      { _id: 2, address: { city: 'Lyon' }, units: 7 },
    ]);
  });

  await test.step('is told that the console needs SQL', async () => {
    await page.goto(`/query?connectionId=${pipeline.targetConnectionId}`);
    await page.getByRole('textbox', { name: 'SQL' }).fill('SELECT 1');
    await button(page, 'Run').click();
    await expect(page.getByRole('main').getByRole('alert')).toContainText('MongoDB has no SQL');
    await checkScreen(page, 'collection-console');
  });
});
