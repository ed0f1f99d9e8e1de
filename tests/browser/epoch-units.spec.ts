import { createDatabase } from '../support/databases';
import { button, checkScreen, expect, signIn, test, validate, validatorPath, verdict } from './fixtures';

test('the options take the unit of a column that counts time', async ({ page, site }) => {
  const table = (type: string, value: string) =>
    createDatabase('postgresql', [
      `CREATE TABLE items (id INT PRIMARY KEY, seen ${type})`,
      `INSERT INTO items VALUES (1, ${value})`,
    ]);
  const [source, target] = await Promise.all([
    table('timestamp', "'2025-01-01'"),
    table('bigint', '1735689600000000000'),
  ]);
  const entity = await site.admin.addEntity(await site.admin.addPipeline(source, target, 'Pings'));
  expect(await site.admin.validate(entity)).toMatchObject({ schemaDifferencesCount: 1 });
  await signIn(page, (await site.admin.addUser('OPERATOR')).email, validatorPath(entity));
  await validate(page, async () => {
    await page.getByRole('tab', { name: 'Columns & rules' }).click();
    await page.getByLabel('Numbers in seen').selectOption('Nanoseconds');
    await checkScreen(page, 'options-epoch-units');
  });
  await expect(verdict(page)).toHaveText(/No differences found/);
  await button(page, 'Run again').click();
  await page.getByRole('tab', { name: 'Columns & rules' }).click();
  await expect(page.getByLabel('Numbers in seen')).toHaveValue('NANOS');

  await test.step('a notice links to the option that it names', async () => {
    await site.admin.validate({ ...entity, options: { timestampMode: 'IGNORE_DATETIME' } });
    await page.goto(validatorPath(entity));
    await checkScreen(page, 'notice-link');
    await button(page, 'Date & time').click();
    await expect(page.getByRole('combobox', { name: 'Date & time' })).toBeFocused();
  });
});
