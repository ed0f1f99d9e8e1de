import { text } from 'node:stream/consumers';
import { createShop } from '../support/shop';
import { button, checkScreen, expect, signIn, test, verdict } from './fixtures';

test('a manager writes, saves and runs a workflow, and follows a failure to its cell', async ({
  page,
  site,
}) => {
  const { source, target } = await createShop();
  await site.admin.addPipeline(source, target, 'Vinyl store');
  await signIn(page, (await site.admin.addUser('MANAGER')).email, '/workflows');
  await expect(page.getByRole('region', { name: 'History' })).toBeVisible();
  await checkScreen(page, 'workflows-empty');
  const editor = page.getByRole('textbox', { name: 'Workflow YAML' });
  const problems = page.getByRole('region', { name: 'Problems' });
  const dialog = page.getByRole('dialog');

  await test.step('the editor marks faults by line, and a broken file starts nothing', async () => {
    await page.getByRole('link', { name: 'New workflow' }).click();
    await page.getByLabel('Pipeline', { exact: true }).selectOption('Vinyl store');
    await editor.fill(
      'tables:\n  - fullyQualifiedName: Track\n    indexColumnLst: [TrackId]\n    objectType: INDEX',
    );
    await expect(problems).toContainText(
      'Error at line 4, column 17 "objectType" must be one of TABLE, VIEW',
    );
    await expect(problems).toContainText('Warning at line 3, column 5');
    await expect(page.locator('.cm-lintRange-warning')).toHaveText('indexColumnLst');
    await button(page, 'Run').click();
    await expect(page.getByRole('main').getByRole('alert')).toContainText('Line 4, column 17');
    await checkScreen(page, 'workflow-editor-errors');
    await problems.getByRole('button', { name: /^Error/ }).click();
    await page.keyboard.press('Shift+End');
    await page.keyboard.type('TABLE\nsourceWh');
    await expect(page.getByRole('option', { name: 'sourceWhereClause' })).toBeVisible();
    await page.keyboard.press('Escape');
  });

  await test.step('a file is opened or generated, and saved', async () => {
    const buffer = Buffer.from('\uFEFFtables:\r\n  - fullyQualifiedName: Straße\r\n', 'utf16le');
    await page.locator('input[type=file]').setInputFiles({ name: 'a.yaml', mimeType: 'text/yaml', buffer });
    await expect(editor).toContainText('Straße');
    await button(page, 'Generate from this pipeline').click();
    await expect(problems).toContainText('The file loads: 3 tables');
    await editor.press('Control+End');
    await page.keyboard.insertText('  - fullyQualifiedName: Nowhere');
    await page.getByLabel('Name', { exact: true }).fill('Nightly');
    await button(page, 'Save').click();
    await expect(page.getByRole('heading', { level: 1 })).toHaveText('Nightly');
    await expect(problems).toContainText('The file loads: 4 tables');
    await checkScreen(page, 'workflow-editor');
  });

  await test.step('the matrix keeps task errors apart, and drills into each level', async () => {
    await button(page, 'Run').click();
    await expect(verdict(page)).toContainText('No verdict on 1 of 4 tables, and 2 failed');
    await expect(page.getByRole('row', { name: /Nowhere/ })).toContainText('Task error');
    await checkScreen(page, 'workflow-matrix');
    await button(page, 'Failed 2').click();
    await expect(button(page, 'PlaylistTrack')).toBeHidden();
    await button(page, 'Customer').press('ArrowDown');
    await page.keyboard.press('Enter');
    await expect(dialog.getByRole('row', { name: /TrackId=20/ })).toContainText('Not in target');
    await expect(dialog).toContainText('<b>Track 7</b>');
    await checkScreen(page, 'workflow-rows');
    await dialog.getByRole('tab', { name: 'Metrics' }).click();
    await expect(dialog.getByRole('row', { name: /UnitPrice Max/ })).toContainText('1.99');
    await checkScreen(page, 'workflow-metrics');
    await dialog.getByRole('tab', { name: 'Schema' }).click();
    await page.reload();
    await dialog.getByLabel('Show').selectOption('Every result');
    await expect(dialog.getByRole('row', { name: /Name Length/ })).toContainText('200');
    await checkScreen(page, 'workflow-schema');
    await dialog.getByRole('tab', { name: 'Partitions' }).click();
    await expect(dialog.getByRole('row', { name: /Validated/ })).toContainText('Failure');
    await checkScreen(page, 'workflow-partitions');
  });

  await test.step('row differences open in the Validator, and the run is in the history', async () => {
    await dialog.getByRole('tab', { name: 'Rows' }).click();
    await page.getByRole('link', { name: 'Open in the Validator' }).click();
    await expect(verdict(page)).toContainText('differences found');
    await page.goto('/workflows');
    await expect(page.getByRole('region', { name: 'History' })).toContainText(
      '2 failed, 1 with no verdict, 1 passed',
    );
    await checkScreen(page, 'workflows');
  });

  await test.step('an edit is downloaded as it stands, and leaving it unsaved asks first', async () => {
    await page.getByRole('region', { name: 'Saved workflows' }).getByRole('link').click();
    await editor.press('Control+End');
    await page.keyboard.insertText('_else');
    const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download').click()]);
    expect(download.suggestedFilename()).toBe('Nightly.yaml');
    expect(await text(await download.createReadStream())).toContain('Nowhere_else');

    const asked: string[] = [];
    page.on('dialog', (prompt) => {
      asked.push(prompt.message());
      void prompt.dismiss();
    });
    await page.getByRole('navigation', { name: 'Main' }).getByRole('link', { name: 'Workflows' }).click();
    await page.evaluate('history.back()');
    await expect.poll(() => asked).toEqual(Array(2).fill('Leave without saving your changes?'));
    await expect(editor).toContainText('Nowhere_else');
  });

  await test.step('the saved workflow is deleted, and then its run', async () => {
    const history = page.getByRole('region', { name: 'History' });
    await button(page, 'Workflow actions').click();
    await page.getByRole('menuitem', { name: 'Delete workflow' }).click();
    await checkScreen(page, 'workflow-delete');
    await button(page, 'Delete').click();
    await expect(page.getByText('No saved workflows yet')).toBeVisible();
    await history.getByRole('link', { name: /Nightly/ }).click();
    await button(page, 'Run actions').click();
    await page.getByRole('menuitem', { name: 'Delete run' }).click();
    await button(page, 'Delete').click();
    await expect(history).toBeVisible();
    await expect(history).not.toContainText('Nightly');
  });
});

test('an operator steers a workflow of 500 tables, and cannot edit it', async ({ page, site }) => {
  const [pipeline] = (await site.admin.ok('GET', '/api/pipelines')).items;
  const entries = Array.from({ length: 500 }, (_, index) => `  - fullyQualifiedName: table_${index}\n`);
  const yaml = `affinity: nobody\ntables:\n${entries.join('')}`;
  const { id } = await site.admin.ok('POST', '/api/saved-workflows', {
    name: 'Wide',
    pipelineId: pipeline.id,
    yaml,
  });
  await signIn(page, (await site.admin.addUser('OPERATOR')).email, `/workflows/${id}`);
  await expect(page.getByRole('textbox', { name: 'Workflow YAML' })).toHaveAttribute('aria-readonly', 'true');
  await expect(button(page, 'Save')).toBeHidden();

  await button(page, 'Run').click();
  await expect(verdict(page)).toHaveText('Waiting for a worker with the affinity "nobody"');
  await expect(button(page, 'table_0')).toBeVisible();
  expect(await page.getByRole('row').count()).toBeLessThan(60);
  await button(page, 'table_0').hover();
  await page.mouse.wheel(0, 20_000);
  await button(page, 'Pause').click();
  await expect(verdict(page)).toHaveText('Paused with 0 of 500 tables done');
  await expect(button(page, 'table_499')).toBeInViewport();
  await checkScreen(page, 'workflow-paused');
  await page.getByLabel('Find a table').fill('_25');
  await expect(page.getByText('11 of 500 tables')).toBeVisible();
  await expect(button(page, 'table_25')).toBeVisible();

  await button(page, 'Resume').click();
  await button(page, 'Cancel').click();
  await expect(verdict(page)).toHaveText('The workflow was cancelled, so there is no verdict');
  await button(page, 'Re-run failed partitions').click();
  await expect(button(page, 'Pause')).toBeVisible();
  await button(page, 'Cancel').click();
  await button(page, 'Run actions').click();
  await page.getByRole('menuitem', { name: 'Show the file' }).click();
  await expect(page.getByRole('dialog')).toContainText('affinity: nobody');
});
