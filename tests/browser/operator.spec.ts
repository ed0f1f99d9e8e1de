import { createItems, createShop } from '../support/shop';
import { button, checkScreen, expect, signIn, test, validate, validatorPath, verdict } from './fixtures';

test('an operator sets options, and each kind of result has its own wording', async ({ page, site }) => {
  const { source, target } = await createShop();
  const pipeline = await site.admin.addPipeline(source, target);
  const entity = await site.admin.addEntity(pipeline, { sourceTable: 'Track' });
  await site.admin.addEntity(pipeline, { sourceTable: 'Customer' });
  await signIn(page, (await site.admin.addUser('OPERATOR')).email, validatorPath(entity));
  const tab = (name: string) => page.getByRole('tab', { name });
  await expect(page.getByRole('heading', { name: 'Track has not been validated yet' })).toBeVisible();
  await checkScreen(page, 'validator-empty');

  await test.step('an error shows at its field, flags its tab and keeps the input', async () => {
    await button(page, 'Validate').click();
    await tab('Matching').click();
    await page.getByLabel('Float relative tolerance').fill('7');
    await page.getByLabel('Float absolute tolerance').fill('1,500');
    await tab('General').click();
    await button(page, 'Start validation').click();
    await expect(page.getByLabel('Float relative tolerance')).toHaveAccessibleDescription(
      'Must be a number from 0 to 1.',
    );
    await expect(page.getByLabel('Float absolute tolerance')).toHaveAccessibleDescription(/with no comma/);
    await expect(tab('Matching')).toHaveAccessibleName('Matching 2 changed has an error');
    await checkScreen(page, 'options-matching');
    await expect(page.getByRole('button', { name: /^Save for/ })).toHaveCount(0);
    await button(page, 'Reset').click();

    await tab('General').click();
    await page.getByText('Advanced: query filters').click();
    await page.getByLabel('Source WHERE condition (MySQL)').fill('TrackId < 3; DROP TABLE Track');
    await expect(page.getByText('Only the source has a condition')).toBeVisible();
    await button(page, 'Start validation').click();
    await expect(page.getByLabel('Source WHERE condition (MySQL)')).toHaveAccessibleDescription(
      /must not contain comments or semicolons/,
    );
    await checkScreen(page, 'options-general');
  });

  await test.step('a condition that the database refuses fails the run, naming the side', async () => {
    await page.getByLabel('Source WHERE condition (MySQL)').fill('TrackId < 3');
    await button(page, 'Copy to target').click();
    await button(page, 'Start validation').click();
    await expect(verdict(page)).toHaveText('The run failed, so there is no verdict');
    await expect(page.getByRole('region', { name: 'Run history' })).toContainText(
      'Target: column "trackid" does not exist',
    );
    await checkScreen(page, 'failed');
  });

  await test.step('Run again brings its options back', async () => {
    await button(page, 'Run again').click();
    await page.getByLabel('Target WHERE condition (PostgreSQL)').fill('track_id < 3');
    await tab('Columns & rules').click();
    await page.getByLabel('Target column of Composer').selectOption('Not copied');
    await button(page, 'Reset to pipeline mapping').click();
    await expect(page.getByLabel('Target column of Composer')).toHaveValue('composer');
    await expect(page.getByLabel('Compare TrackId')).toBeDisabled();
    await page.getByLabel('Compare Name').uncheck();
    await checkScreen(page, 'options-columns');
    await button(page, 'Start validation').click();
    await expect(verdict(page)).toHaveText(
      'No differences found in the filtered rows and the compared columns; 2 values tolerated',
    );
    await expect(page.getByLabel('Scope and options')).toContainText('Not compared: Name');
    await checkScreen(page, 'partial');
  });

  await test.step('count only, and a capped run', async () => {
    await validate(page, () => page.getByLabel('Count only').check());
    await expect(verdict(page)).toHaveText('Both sides count 40 rows');
    await validate(page, () => page.getByLabel('Max differences').fill('2'));
    await expect(verdict(page)).toContainText('Stopped at the limit with 2 differences');
    await expect(page.getByRole('grid')).toBeVisible();
    await expect(button(page, 'Reconcile')).toHaveCount(0);
    await expect(page.getByRole('checkbox')).toHaveCount(0);
  });

  await test.step('a trailing space is a notice when lenient, and shown when strict', async () => {
    await page.getByLabel('Entity', { exact: true }).selectOption('Customer → customer');
    await expect(page.getByRole('heading', { name: 'Customer has not been validated yet' })).toBeVisible();
    await validate(page);
    await expect(verdict(page)).toHaveText('No differences found; 1 value tolerated');
    await expect(page.getByRole('region', { name: 'Run history' })).toContainText('1 value tolerated');
    await expect(page.getByLabel('Notices')).toContainText('1 value differs only by trailing spaces');
    await validate(page, async () => {
      await tab('Matching').click();
      await page.getByLabel('Comparison profile').selectOption('Strict');
    });
    await expect(page.locator('[data-differs]')).toHaveText(['Lyon·', 'Lyon']);
  });
});

test('an operator follows a run and cancels it, which keeps it in the history', async ({ page, site }) => {
  const { source, target } = await createItems(200_000, 1000);
  const entity = await site.admin.addEntity(await site.admin.addPipeline(source, target));
  await signIn(page, (await site.admin.addUser('OPERATOR')).email, validatorPath(entity));

  await validate(page, () => page.getByLabel('Max rows per second').fill('4000'));
  await expect(
    page.getByText(/Scanning · [\d,]+ of about [\d,]+ rows · [\d,]+ rows a second · about .* left/),
  ).toBeVisible();
  await expect(button(page, 'Validate')).toBeDisabled();
  await checkScreen(page, 'running');
  await button(page, 'Cancel run').click();
  await expect(verdict(page)).toHaveText('The run was cancelled, so there is no verdict');
  await expect(page.getByRole('region', { name: 'Run history' }).getByRole('listitem')).toHaveCount(1);
});
