import type { Locator } from '@playwright/test';
import { createDatabase } from '../support/databases';
import { ADMIN } from '../support/site';
import { button, checkScreen, expect, signIn, test, validatorPath } from './fixtures';

const GATE = `SELECT o.* FROM orders o WHERE NOT EXISTS (
  SELECT 1 FROM validation_errors e WHERE e.dataset_technical_id = 'orders' AND e.row_id = o._row_id)`;

const field = (within: Locator, label: string) => within.getByLabel(label, { exact: true });

test('a Manager adds rules, sees the marks, filters, gates and publishes; a Viewer reads the page', async ({
  page,
  site,
}) => {
  test.slow();
  const database = await createDatabase('postgresql', [
    'CREATE TABLE orders (id INT PRIMARY KEY, email TEXT, qty INT, status TEXT)',
    `INSERT INTO orders VALUES (1, 'ok@example.com', 2, 'PAID'), (2, NULL, 1, 'OPEN'), (3, 'none@example.com', 0, 'OPEN'),
      (4, 'test@example.com', 5, 'PAID'), (5, 'fine@example.com', 3, 'OPEN')`,
  ]);
  await site.admin.ok('POST', '/api/connections', { name: 'Orders database', url: database.url });
  const [manager, viewer] = [await site.admin.addUser('MANAGER'), await site.admin.addUser('VIEWER')];
  const dialog = page.getByRole('dialog');
  const link = (name: string | RegExp) => page.getByRole('main').getByRole('link', { name, exact: true });
  const marked = (mark: string) => page.locator(`td[data-mark=${mark}]`);
  async function save(label = 'Save') {
    await dialog.getByRole('button', { name: label }).click();
    await expect(dialog).toBeHidden();
  }
  await page.setViewportSize({ width: 1024, height: 800 });
  await signIn(page, manager.email, '/apps');

  await test.step('an app and a dataset', async () => {
    await button(page, 'Add app').click();
    await field(dialog, 'Connection').selectOption({ label: 'Orders database' });
    await field(dialog, 'Name').fill('Order quality');
    await save();
    await button(page, 'Add dataset').click();
    await field(dialog, 'Table').selectOption('orders');
    await save();
    await expect(page.getByRole('gridcell', { name: 'ok@example.com' })).toBeVisible();
    await expect(page.getByLabel('Show only failing rows')).toBeHidden();
  });

  await test.step('rules, each counted before it is saved', async () => {
    await link('Rules').click();
    await button(page, 'Add rule').click();
    await field(dialog, 'Column').selectOption('email');
    await expect(dialog.getByText('1 of 5 rows would fail.')).toBeVisible();
    await save();

    await button(page, 'Add rule').click();
    await field(dialog, 'Column').selectOption('qty');
    await expect(field(dialog, 'Check').getByRole('option', { name: 'Contains' })).toHaveCount(0);
    await field(dialog, 'Check').selectOption('greater_than');
    await field(dialog, 'Value').fill('many');
    await expect(field(dialog, 'Value')).toHaveAttribute('aria-invalid', 'true');
    await field(dialog, 'Value').fill('+0');
    await expect(dialog.getByText('Saved as 0')).toBeVisible();
    await save();

    await button(page, 'Add condition tree').click();
    await field(dialog, 'Group').selectOption('NOT');
    await button(page, 'Add check').click();
    await field(dialog.getByRole('group', { name: 'Condition 1' }), 'Column').selectOption('email');
    const second = dialog.getByRole('group', { name: 'Condition 2' });
    await field(second, 'Column').selectOption('email');
    await field(second, 'Check').selectOption('matches_pattern');
    await field(second, 'Value').fill('test@%');
    await field(dialog, 'Message').fill('A test order');
    await expect(dialog.getByText('1 of 5 rows would fail.')).toBeVisible();
    await checkScreen(page, 'rule-tree');
    await save();
    await expect(link('1 row fails')).toHaveCount(3);
    await checkScreen(page, 'rules');
  });

  await test.step('marks, reasons and filters', async () => {
    await link('Data').click();
    const line = page.getByText('3 of 5 rows fail a check.');
    await expect(line).toBeVisible();
    await expect(marked('strong')).toHaveText(['NULL', '0']);
    await expect(marked('light')).toHaveText(['4', 'test@example.com', '5', 'PAID']);
    await marked('strong').first().hover();
    await expect(page.getByRole('tooltip')).toHaveText('email is required');
    await expect(marked('strong').first()).not.toHaveAttribute('title');
    await checkScreen(page, 'data-tab');

    await page.getByLabel('Language of the reasons').selectOption('de');
    await marked('strong').last().focus();
    await expect(page.getByRole('tooltip')).toHaveText('qty muss größer als 0 sein');
    await page.keyboard.press('ArrowDown');
    await expect(page.getByRole('tooltip')).toHaveText('A test order');
    await page.getByLabel('Language of the reasons').selectOption('en');

    const ids = page.locator('tbody td:first-child');
    await page.getByLabel('Show only failing rows').click();
    await expect(ids).toHaveText(['2', '3', '4']);
    await page.getByLabel('Search the rows').fill('open');
    await page.keyboard.press('Enter');
    await expect(ids).toHaveText(['2', '3']);
    await expect(line).toBeVisible();
  });

  await test.step('the gating query, and the generated node', async () => {
    await link('Order quality').click();
    await link('Add query').click();
    await page.getByRole('textbox', { name: 'SQL' }).fill(GATE);
    await button(page, 'Run').click();
    await expect(page.locator('tbody td:first-child')).toHaveText(['1', '5']);
    await checkScreen(page, 'query-studio');
    await button(page, 'Save').click();
    await expect(field(dialog, 'validation_errors')).toBeChecked();
    await field(dialog, 'Technical id').fill('trusted');
    await save();
    await link('Open the app').click();
    await expect(link(/^trusted/)).toContainText('Reads orders, validation_errors');
    await checkScreen(page, 'app-overview');

    await link(/^validation_errors/).click();
    await expect(page.getByRole('textbox', { name: 'Generated SQL' })).toContainText('AS validation_error');
    await button(page, 'Run').click();
    await expect(page.getByRole('gridcell', { name: 'A test order' })).toBeVisible();
    await link('Order quality').click();
  });

  await test.step('a page, a version and a run', async () => {
    await link('Edit pages').click();
    await button(page, 'Add page').click();
    await field(dialog, 'Title').fill('Orders');
    await save();
    for (const [index, choices] of [
      {},
      { Source: 'trusted' },
      { Kind: 'bar_chart', 'Group by': 'status' },
    ].entries()) {
      await button(page, 'Add widget').click();
      for (const [label, value] of Object.entries(choices)) await field(dialog, label).selectOption(value);
      await save();
      await expect(button(page, `Actions for widget ${index + 1}`)).toBeVisible();
    }
    await button(page, 'Publish').click();
    await save('Publish');
    await expect(page.getByText('Version 1 published')).toBeVisible();

    await database.run('UPDATE orders SET qty = 9');
    await button(page, 'App actions').click();
    await page.getByRole('menuitem', { name: 'Open a draft' }).click();
    await expect(page.getByText('Draft open')).toBeVisible();
    await button(page, 'Run').click();
    await expect(page.getByText('2 of 5 rows fail a check.')).toBeVisible();
    await link('History').click();
    await expect(link('Version 1')).toBeVisible();
    await checkScreen(page, 'app-history');
  });

  await test.step('the Viewer sees the published snapshot, marked only on the dataset', async () => {
    await page.context().clearCookies();
    await signIn(page, viewer.email, '/apps');
    await link('Order quality').click();
    await expect(page.getByText('3 of 5 rows fail a check.')).toHaveCount(1);
    await expect(page.getByRole('grid', { name: 'trusted' }).getByRole('row')).toHaveCount(3);
    await expect(marked('strong')).toHaveText(['NULL', '0']);
    await expect(page.getByRole('figure')).toContainText('OPEN');
    await expect(page.getByLabel('Show only failing rows')).toBeHidden();
    await expect(button(page, 'Publish')).toBeHidden();
    await marked('light').first().hover();
    await expect(page.getByRole('tooltip')).toHaveText('A test order');
    await checkScreen(page, 'app-published');
  });

  await test.step('once the draft is closed, a clean live table has no line', async () => {
    await database.run("UPDATE orders SET email = 'a@example.com'");
    await manager.ok('DELETE', `/api/apps/${page.url().split('/').at(-2)}/draft`);
    await Promise.all([page.waitForResponse(/\/count$/), page.reload()]);
    await expect(
      page.getByRole('grid', { name: 'orders' }).getByRole('gridcell', { name: 'a@example.com' }),
    ).toHaveCount(5);
    await expect(page.getByText(/fail a check|No findings/)).toBeHidden();
  });
});

test('an author sets types, adds and edits lookups, and renames, discards and deletes', async ({
  page,
  site,
}) => {
  const { url } = await createDatabase('mysql', [
    'CREATE TABLE items (sku VARCHAR(9), lot VARCHAR(9), qty VARCHAR(9))',
    "INSERT INTO items VALUES ('a', '1', '5'), ('a', '2', 'abc'), ('B', '1', '7')",
    'CREATE TABLE skus (code VARCHAR(9) PRIMARY KEY)',
    "INSERT INTO skus VALUES ('a'), ('b')",
  ]);
  const add = async (path: string, body?: object) => (await site.admin.ok('POST', path, body)).id;
  const connectionId = await add('/api/connections', { name: 'Stock database', url });
  const app = `/apps/${await add('/api/apps', { name: 'Stock', connectionId })}`;
  const id = await add(`/api${app}/datasets`, { technicalId: 'stock', table: 'items' });
  await add(`/api${app}/datasets`, { technicalId: 'skus', table: 'skus' });
  const dialog = page.getByRole('dialog');
  const link = (name: string | RegExp) => page.getByRole('main').getByRole('link', { name, exact: true });
  const heading = page.getByRole('heading', { level: 1 });
  async function choose(menu: string, item: string) {
    await button(page, menu).click();
    await page.getByRole('menuitem', { name: item }).click();
  }
  async function confirm(label = 'Save') {
    await dialog.getByRole('button', { name: label }).click();
    await expect(dialog).toBeHidden();
  }
  await page.setViewportSize({ width: 1024, height: 800 });
  await signIn(page, ADMIN.email, `${app}/datasets/${id}?tab=columns`);

  await page.getByLabel('Type of qty').selectOption('integer');
  await expect(page.getByRole('row', { name: /^qty/ })).toContainText('Greater than');
  for (const column of ['sku', 'lot']) {
    await page.getByLabel(`${column} is part of the row id`).click();
    await expect(page.getByLabel(`${column} is part of the row id`)).toBeChecked();
  }
  const offered = page.getByRole('cell', { name: /Less than or equal$/ });
  expect(await offered.evaluate((cell) => cell.scrollWidth - cell.clientWidth)).toBe(0);
  await checkScreen(page, 'columns');
  expect(await site.admin.ok('GET', `/api/datasets/${id}`)).toMatchObject({
    key: ['sku', 'lot'],
    columnTypes: { qty: 'integer' },
  });

  await link('Rules').click();
  await button(page, 'Add rule').click();
  await field(dialog, 'Check').selectOption('exists_in');
  await field(dialog, 'In dataset').selectOption('skus');
  await field(dialog, 'In column').selectOption('code');
  await expect(dialog.getByText('1 of 3 rows would fail.')).toBeVisible();
  await confirm();
  await choose('Actions for: sku must exist in skus.code', 'Edit');
  await expect(field(dialog, 'In column')).toHaveValue('code');
  await field(dialog, 'Check').selectOption('unique');
  await expect(dialog.getByText('2 of 3 rows would fail.')).toBeVisible();
  await field(dialog, 'lot').check();
  await expect(dialog.getByText('None of 3 rows would fail.')).toBeVisible();
  await confirm();
  await add(`/api${app}/versions`);
  await choose('Actions for: sku, lot must be unique together', 'Edit');
  await checkScreen(page, 'rule-unique');
  await field(dialog, 'lot').uncheck();
  await confirm();
  await expect(link('2 rows fail')).toBeVisible();
  await choose('Actions for: sku must be unique', 'Delete');
  await confirm('Delete');
  await expect(page.getByText('No rules yet')).toBeVisible();

  await choose('Dataset actions', 'Rename');
  await field(dialog, 'Technical id').fill('skus');
  await button(page, 'Save').click();
  await expect(field(dialog, 'Technical id')).toHaveAccessibleDescription(/already has a node/);
  await field(dialog, 'Technical id').fill('held');
  await confirm();
  await expect(heading).toHaveText('held');
  await choose('Dataset actions', 'Delete');
  await confirm('Delete');
  await expect(heading).toHaveText('Stock');
  await expect(link(/^held/)).toBeHidden();

  await choose('App actions', 'Discard the draft');
  await confirm('Discard');
  await expect(link(/^stock/)).toContainText('1 rule');
  await choose('App actions', 'Rename');
  await field(dialog, 'Name').fill('Warehouse');
  await confirm();
  await expect(heading).toHaveText('Warehouse');
  await choose('App actions', 'Delete');
  await confirm('Delete');
  await expect(heading).toHaveText('Apps');
  await expect(link('Warehouse')).toBeHidden();
});

test('rules that the table has outgrown can be mended, and each line says only what it should', async ({
  page,
  site,
}) => {
  const database = await createDatabase('postgresql', [
    'CREATE TABLE parts (id INT PRIMARY KEY, maker TEXT, lot TEXT, qty INT)',
    "INSERT INTO parts VALUES (1, 'a', 'x', 5), (2, ' ', 'y', 7)",
    "CREATE TABLE refunds AS SELECT * FROM (VALUES ('North', '0.10'), ('North', '0.20'), ('North', 'n/a'), ('South', '-1200.55'), ('West', '310')) v (shop, amount)",
    "CREATE TABLE makers AS SELECT 'a'::text AS code",
  ]);
  const add = async (path: string, body?: object) => (await site.admin.ok('POST', path, body)).id;
  const connectionId = await add('/api/connections', { name: 'Parts database', url: database.url });
  const appId = await add('/api/apps', { name: 'Parts', connectionId });
  const app = `/apps/${appId}`;
  const id = await add(`/api${app}/datasets`, { technicalId: 'parts', table: 'parts' });
  const makers = await add(`/api${app}/datasets`, { technicalId: 'makers', table: 'makers' });
  await add(`/api${app}/datasets`, { technicalId: 'refunds', table: 'refunds' });
  for (const rule of [
    { checkType: 'unique', columns: ['id', 'lot'] },
    { checkType: 'greater_than', column: 'qty', parameter: '0' },
    { checkType: 'exists_in', column: 'maker', reference: { dataset: 'makers', column: 'code' } },
    { checkType: 'condition_tree', tree: { checkType: 'required', column: 'id' }, message: 'No id' },
  ])
    await add(`/api/datasets/${id}/rules`, rule);
  await site.admin.ok('PATCH', `/api/datasets/${id}`, { columnTypes: { qty: 'text' } });
  await add(`/api${app}/queries`, { technicalId: 'listed', sql: 'SELECT * FROM makers' });
  const widgets = [
    { type: 'table', source: 'parts' },
    { type: 'bar_chart', source: 'parts', groupBy: 'maker', title: 'Makers' },
    { type: 'bar_chart', source: 'refunds', groupBy: 'shop', measure: 'sum', measureColumn: 'amount' },
  ];
  await add(`/api${app}/pages`, { title: 'Stock', widgets });
  await add(`/api${app}/versions`);
  await database.run('ALTER TABLE parts DROP COLUMN lot');
  const dialog = page.getByRole('dialog');
  const line = page.getByText(/No findings|fails? a check|could not be checked/);
  async function edit(reason: string, change: () => Promise<void>) {
    await button(page, `Actions for: ${reason}`).click();
    await page.getByRole('menuitem', { name: 'Edit' }).click();
    await change();
    await button(page, 'Save').click();
    await expect(dialog).toBeHidden();
  }

  await test.step('a skipped rule is told to the author, and puts no line on a page', async () => {
    await signIn(page, ADMIN.email, `${app}/datasets/${id}`);
    await expect(line).toHaveText('No findings in 2 rows. 1 rule is skipped.');
    await page.goto(`${app}/published`);
    await expect(page.getByRole('group', { name: 'parts' })).toContainText('Rows 1–2 of 2');
    await expect(page.getByRole('figure').first()).toContainText('only spaces');
    await page.waitForLoadState('networkidle');
    await expect(line).toBeHidden();
    await page.goto(`${app}/datasets/${makers}`);
    await expect(page.getByRole('gridcell', { name: 'a' })).toBeVisible();
    await expect(page.getByRole('region', { name: 'Data' })).not.toContainText(/findings|failing/);
  });

  await test.step("a chart counts what it left out, and a negative bar's label is clear of the bar and the names", async () => {
    await page.goto(`${app}/published`);
    const chart = page.getByRole('group', { name: 'refunds' });
    await expect(chart).toContainText('1 cell is left out of the sum of amount.');
    await expect(chart.getByText('0.3', { exact: true })).toBeVisible();
    const bar = await chart.locator('.recharts-bar-rectangle').last().boundingBox();
    expect((await chart.getByText('-1200.55').boundingBox()).x).toBeGreaterThan(bar.x + bar.width);
    await chart.scrollIntoViewIfNeeded();
    await checkScreen(page, 'chart');
  });

  await test.step('the editor shows all that a rule was saved with', async () => {
    await page.goto(`${app}/datasets/${id}?tab=rules`);
    await expect(page.getByRole('cell', { name: /^Skipped/ })).not.toContainText('unknown_column');
    await edit('id, lot must be unique together', () => field(dialog, 'lot').click());
    await edit('qty must be greater than 0', () =>
      expect(field(dialog, 'Check')).toHaveValue('greater_than'),
    );
    await edit('No id', () => expect(field(dialog, 'Group')).toHaveValue('AND'));
    const { items } = await site.admin.ok('GET', `/api/datasets/${id}/rules`);
    expect(items.map(({ checkType, compilable }) => compilable && checkType)).toEqual([
      'unique',
      'greater_than',
      'exists_in',
      'condition_tree',
    ]);
  });

  await test.step("one query's rows do not stay under another", async () => {
    await page.goto(`/query?appId=${appId}`);
    await button(page, 'parts').click();
    await button(page, 'Run').click();
    await expect(page.getByRole('grid')).toBeVisible();
    const asked = page.waitForEvent('dialog').then((prompt) => prompt.accept());
    await page.getByRole('region', { name: 'Saved queries' }).getByRole('button').click();
    await asked;
    await expect(page.getByText('Run the query to see its rows here.')).toBeVisible();
  });

  await test.step('a query saved under a new name leaves the open one, which can be renamed', async () => {
    const listed = page.getByRole('region', { name: 'Saved queries' }).getByRole('button');
    const sql = page.getByRole('textbox', { name: 'SQL' });
    await sql.fill('SELECT code FROM makers');
    await button(page, 'Save').click();
    await field(dialog, 'Technical id').fill('codes');
    await checkScreen(page, 'query-save');
    await field(dialog, 'Technical id').press('Enter');
    await expect(listed).toHaveText(['listed', 'codes']);
    await listed.first().click();
    await expect(sql).toHaveText('SELECT * FROM makers');
    await sql.fill('SELECT 7');
    await button(page, 'Query actions').click();
    await page.getByRole('menuitem', { name: 'Rename' }).click();
    await field(dialog, 'Technical id').fill('whole');
    await field(dialog, 'Technical id').press('Enter');
    await expect(listed).toHaveText(['whole', 'codes']);
    // Rename saved no text, so leaving still asks.
    await Promise.all([
      page.waitForEvent('dialog').then((prompt) => prompt.dismiss()),
      listed.last().click(),
    ]);
    await expect(sql).toHaveText('SELECT 7');
    await sql.fill('SELECT * FROM makers');

    const queries = `/api/connections/${connectionId}/queries`;
    await page.goto(
      `/query?connectionId=${connectionId}&queryId=${await add(queries, { name: 'One', sql: 'SELECT 1' })}`,
    );
    for (const [name, text] of [
      ['Two', 'SELECT 2'],
      ['Two', 'SELECT 22'],
    ]) {
      await sql.fill(text);
      await button(page, 'Save').click();
      await field(dialog, 'Name').fill(name);
      await field(dialog, 'Name').press('Enter');
      await expect(page.getByText(/, changed$/)).toBeHidden();
      await expect(listed).toHaveText(['One', 'Two']);
    }
    expect((await site.admin.ok('GET', queries)).items).toMatchObject([
      { sql: 'SELECT 1' },
      { sql: 'SELECT 22' },
    ]);
  });

  await test.step('checks that cannot run cost the marks, never the rows', async () => {
    await database.run('DROP TABLE makers');
    await page.goto(`${app}/datasets/${id}`);
    await expect(line).toContainText('The validations could not be checked.');
    await expect(page.locator('tbody td:first-child')).toHaveText(['1', '2']);
  });
});

test('in the demo, a difference says where its bad value came from, and opens its row in Query Studio', async ({
  page,
  site,
}) => {
  const pipeline = (await site.admin.ok('GET', '/api/pipelines')).items.find(({ name }) => name === 'Demo');
  const { items } = await site.admin.ok('GET', `/api/pipelines/${pipeline.id}/entities`);
  const entity = {
    pipelineId: pipeline.id,
    entityId: items.find(({ sourceTable }) => sourceTable === 'customers').id,
  };
  await site.admin.validate(entity);
  await signIn(page, ADMIN.email, validatorPath(entity));
  await page.getByRole('grid').getByRole('row').filter({ hasText: 'Café' }).first().dblclick();
  await expect(page.getByRole('region', { name: 'Rules' })).toContainText(
    'Arose on the way amount must be greater than 0',
  );
  await page.getByRole('link', { name: 'Open the source row in Query Studio' }).click();
  await button(page, 'Run').click();
  await expect(page.getByRole('gridcell', { name: 'Café Lumière' })).toBeVisible();

  await page.goto('/apps');
  await page.getByRole('link', { name: 'Shop quality', exact: true }).click();
  await page.getByRole('link', { name: 'Published pages' }).click();
  await expect(page.getByRole('figure').first()).toContainText('3333');
  await expect(page.getByRole('figure').last()).toContainText('SHIPPED');
  await checkScreen(page, 'demo-app');
});

test('the Data tab goes to the last rows, and back from past the end', async ({ page, site }) => {
  const database = await createDatabase('postgresql', [
    'CREATE TABLE lots (id INT PRIMARY KEY)',
    'INSERT INTO lots SELECT generate_series(1, 300)',
  ]);
  const add = async (path: string, body: object) => (await site.admin.ok('POST', path, body)).id;
  const connectionId = await add('/api/connections', { name: 'Lots database', url: database.url });
  const app = `/apps/${await add('/api/apps', { name: 'Lots', connectionId })}`;
  const id = await add(`/api${app}/datasets`, { technicalId: 'lots', table: 'lots' });
  await signIn(page, ADMIN.email, `${app}/datasets/${id}`);
  const data = page.getByRole('region', { name: 'Data' });
  await button(page, 'Last rows').click();
  await expect(data).toContainText('Rows 201–300 of 300');
  await database.run('DELETE FROM lots WHERE id > 150');
  await button(page, 'Read again').click();
  await expect(data).toContainText('The rows end before this page.');
  await button(page, 'First rows').click();
  await expect(data).toContainText('Rows 1–100 of 150');
});
