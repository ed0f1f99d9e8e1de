import { createDatabase, series } from '../support/databases';
import { createItems, createShop } from '../support/shop';
import { button, checkScreen, expect, signIn, test, validatorPath, verdict } from './fixtures';

test('a viewer browses history and differences by keyboard, and can change nothing', async ({
  page,
  site,
}) => {
  const { source, target } = await createShop();
  const entity = await site.admin.addEntity(await site.admin.addPipeline(source, target), {
    sourceTable: 'Track',
  });
  const older = await site.admin.validate(entity);
  await site.admin.validate({ ...entity, options: { countOnly: true } });
  await page.setViewportSize({ width: 1024, height: 768 });
  await signIn(page, (await site.admin.addUser('VIEWER')).email, validatorPath(entity));

  await expect(verdict(page)).toHaveText('Both sides count 40 rows');
  await button(page, 'Completed with warnings').click();
  await expect(verdict(page)).toHaveText('5 differences found; 39 values tolerated');
  for (const name of ['Validate', 'Run again', 'Reconcile', 'Run actions'])
    await expect(button(page, name)).toHaveCount(0);

  const grid = page.getByRole('grid');
  await expect(grid.getByRole('columnheader', { name: /added_at/ })).toHaveCount(0);
  await button(page, 'Show all 5 columns').click();
  await expect(grid.getByRole('columnheader', { name: /added_at timestamp\(3\)/ })).toHaveCount(1);
  await checkScreen(page, 'narrow');

  await test.step('the run and its filters survive a reload', async () => {
    await button(page, 'Rows that differ 3').click();
    await page.reload();
    expect(page.url()).toContain(older.jobId);
    await expect(grid.getByRole('rowheader')).toHaveText(['3', '7', '12']);
  });

  await test.step('both halves scroll sideways together, and the key stays', async () => {
    const lefts = () =>
      Promise.all(
        [/^Name/, /^name/, /^TrackId/].map(
          async (name) => (await grid.getByRole('columnheader', { name }).boundingBox()).x,
        ),
      );
    const before = await lefts();
    await grid.press('ArrowRight');
    await expect
      .poll(async () => (await lefts()).map((left, index) => Math.round(left - before[index])))
      .toEqual([-160, -160, 0]);
  });

  await grid.press('ArrowDown');
  await grid.press('Enter');
  await expect(page.getByRole('dialog', { name: 'Differs: TrackId 7' })).toContainText('<b>Track 7</b>');
  await checkScreen(page, 'row-dialog');
  await page.keyboard.press('Escape');
  await expect(grid).toBeFocused();

  await page.goto('/users');
  await expect(page.getByRole('heading', { name: 'This page is for Super Admins' })).toBeVisible();
  await page.goto('/connections');
  await expect(button(page, 'Add connection')).toHaveCount(0);
});

test('long keys stay apart, and a long value opens at its difference', async ({ page, site }) => {
  const table =
    'CREATE TABLE items (tenant CHAR(36), code VARCHAR(60), id BIGINT, body TEXT, PRIMARY KEY (tenant, code, id))';
  const rows = (end: string) =>
    `INSERT INTO items VALUES ${['A', 'B'].map((code) => `('${'1'.repeat(36)}', 'ORDER-2026-000000000000-${code}', 9007199254740993, '${'word '.repeat(700)}${end}')`)}`;
  const pipeline = await site.admin.addPipeline(
    await createDatabase('mysql', [table, rows('here')]),
    await createDatabase('postgresql', [table, rows('there')]),
  );
  const entity = await site.admin.addEntity(pipeline);
  await site.admin.validate(entity);
  await signIn(page, (await site.admin.addUser('VIEWER')).email, validatorPath(entity));

  const grid = page.getByRole('grid');
  await expect(grid.getByRole('rowheader')).toHaveText([/….*-A9007199254740993$/, /….*-B9007199254740993$/]);
  await checkScreen(page, 'long-keys');
  await grid.press('Enter');
  await expect(page.getByRole('dialog').locator('mark')).toBeInViewport();
  await checkScreen(page, 'long-value');
});

test('the reconcile action refuses a viewer and an operator who call it directly', async ({
  page,
  browser,
  site,
}) => {
  const { source, target } = await createShop();
  const entity = await site.admin.addEntity(await site.admin.addPipeline(source, target), {
    sourceTable: 'Track',
  });
  await site.admin.validate(entity);

  await signIn(page, (await site.admin.addUser('MANAGER')).email, validatorPath(entity));
  await button(page, 'Reconcile').click();
  await page.getByLabel('All 5').check();
  const sent = page.waitForRequest((request) => 'next-action' in request.headers());
  await button(page, 'Preview').click();
  const captured = await sent;
  const data = captured.postData().replace('"dryRun":true', '"dryRun":false');
  expect(data).toContain('"dryRun":false');

  for (const role of ['VIEWER', 'OPERATOR']) {
    const other = await browser.newPage({ baseURL: site.url });
    await signIn(other, (await site.admin.addUser(role)).email);
    const headers = {
      'next-action': captured.headers()['next-action'],
      'content-type': captured.headers()['content-type'],
    };
    expect(await (await other.request.post(captured.url(), { headers, data })).text()).toContain(
      '"code":"FORBIDDEN"',
    );
    await other.close();
  }
  expect(await target.value('SELECT count(*) FROM track WHERE track_id = 41')).toBe('1');
});

test('the grid holds 200,000 differences, and keeps its place and selection through a refresh', async ({
  page,
  site,
}) => {
  const { source, target } = await createItems(200_000, 1);
  const entity = await site.admin.addEntity(await site.admin.addPipeline(source, target));
  await site.admin.validate({ ...entity, options: { reverifyDifferences: false } });
  await page.setViewportSize({ width: 1366, height: 768 });
  await signIn(page, (await site.admin.addUser('MANAGER')).email, validatorPath(entity));
  const grid = page.getByRole('grid');
  const key = (id: number) => grid.getByRole('rowheader', { name: String(id), exact: true });

  await expect(verdict(page)).toHaveText('200,000 differences found');
  await grid.press('End');
  await expect(key(200_000)).toBeInViewport();
  await grid.press(' ');
  await expect(page.getByLabel('Select id 200000')).toBeChecked();
  expect(await grid.getByRole('row').count()).toBeLessThan(50);

  await site.admin.validate({ ...entity, options: { countOnly: true } });
  await expect(page.getByText('There is a newer run')).toBeVisible();
  await expect(page.getByLabel('Select id 200000')).toBeChecked();
  await expect(grid).toBeFocused();

  await test.step('the scrollbar spans them all, and the wheel skips none', async () => {
    expect(await grid.evaluate(({ scrollHeight }) => scrollHeight)).toBeLessThan(200_000 * 32);
    await grid.evaluate((element) => (element.scrollTop = (element.scrollHeight - element.clientHeight) / 2));
    await expect(key(100_000)).toBeInViewport();
    const { y } = (await key(100_000).boundingBox())!;
    await key(100_000).hover();
    await page.mouse.wheel(0, 96);
    await expect.poll(async () => Math.round(((await key(100_003).boundingBox())!.y - y) / 8)).toBeCloseTo(0);
    await checkScreen(page, 'many-differences');
  });

  await page.getByLabel('Select all').click();
  await expect(page.getByText('All 200,000 selected')).toBeVisible();
  await page.getByLabel('Search by key').fill('199999');
  await expect(grid.getByRole('rowheader')).toHaveText(['199999']);
  await button(page, 'v: 200,000 rows').click();
  await expect(key(1)).toBeVisible();
  await page.getByLabel('Select all').check();
  await page.getByLabel('Select id 1', { exact: true }).uncheck();
  await button(page, 'Reconcile').click();
  await expect(page.getByRole('dialog').getByRole('definition')).toHaveText(['0', '199,999', '0']);
});

test('the grid draws only what is in view of 1,000 differing columns, whose rows expire', async ({
  page,
  site,
}) => {
  const columns = Array.from({ length: 1000 }, (_, index) => `c${index + 1}`);
  const create = (offset: number) =>
    createDatabase('postgresql', [
      `CREATE TABLE items (id INT PRIMARY KEY, ${columns.map((name) => `${name} INT`).join()})`,
      `INSERT INTO items ${series('postgresql', 60, ['n', ...columns.map((_, index) => `n * ${index + offset}`)].join())}`,
    ]);
  const entity = await site.admin.addEntity(await site.admin.addPipeline(await create(1), await create(2)));
  await site.admin.validate(entity);
  await signIn(page, (await site.admin.addUser('VIEWER')).email, validatorPath(entity));
  const grid = page.getByRole('grid');

  await grid.press('End');
  await page.getByLabel('Scroll both sides sideways').press('End');
  const last = grid.getByRole('row').last();
  await expect(last.locator('[data-differs=c1000]')).toHaveText(['60000', '60060']);
  await expect(last.locator('[data-differs=c1000]').last()).toBeInViewport();
  await expect(grid.getByLabel('Loading')).toHaveCount(0);
  expect(await last.getByRole('gridcell').count()).toBeLessThan(50);
  await checkScreen(page, 'many-columns');

  await site.admin.validate({ ...entity, columns: ['c1'] });
  await site.admin.ok('PATCH', '/api/settings/retention', { differenceRuns: 1 });
  await expect(page.getByText('The rows of this run have passed their retention')).toBeVisible();
  await site.admin.ok('PATCH', '/api/settings/retention', { differenceRuns: 20 });
  await expect(grid).toHaveCount(0);
  await expect(verdict(page)).toHaveText('60 differences found');
  await expect(page.getByRole('region', { name: 'Causes' })).toBeVisible();
  await checkScreen(page, 'expired');
});
