import { createShop } from '../support/shop';
import { ADMIN, Api, PASSWORD } from '../support/site';
import { button, checkScreen, expect, signIn, test, validate, validatorPath, verdict } from './fixtures';

/** Coming back to a tab spares the wait for its next poll. */
const lookAgain = (page) =>
  page.evaluate("document.dispatchEvent(new Event('visibilitychange', { bubbles: true }))");

test('the first admin signs in and validates the demo', async ({ page }) => {
  await page.goto('/');
  await page.getByLabel('Email').fill(ADMIN.email);
  await page.getByLabel('Password').fill('not the password');
  await button(page, 'Sign in').click();
  await expect(page.getByRole('main').getByRole('alert')).toHaveText('The email or the password is wrong.');
  await checkScreen(page, 'login');

  await signIn(page, ADMIN.email);
  await page.getByRole('link', { name: /^customers/ }).click();
  await validate(page);
  for (const counter of ['Source only 1', 'Target only 1', 'Rows that differ 3', 'Schema differences 1'])
    await expect(button(page, counter)).toBeVisible();
  await expect(page.getByRole('grid')).toContainText('No such column in target');
  await checkScreen(page, 'demo');

  await page.getByRole('link', { name: 'Pipelines' }).click();
  await expect(page.getByRole('link', { name: /^customers/ })).toContainText('6 differences found');
  await checkScreen(page, 'home');
  await button(page, 'Switch between light and dark').click();
  await page.goto('/pipelines/nowhere');
  await expect(page.locator('html')).toHaveAttribute('data-theme', 'dark');
  await expect(page.getByRole('heading', { name: 'There is nothing at this address' })).toBeVisible();
});

test('an admin adds a user, who changes their password and makes a token', async ({
  page,
  browser,
  site,
}) => {
  await signIn(page, ADMIN.email, '/users');
  await button(page, 'Add user').click();
  await page.getByLabel('Email').fill('newcomer@example.com');
  await page.getByLabel('Password').fill('short');
  await page.getByLabel('Role').selectOption('Operator');
  await button(page, 'Save').click();
  await expect(page.getByLabel('Password')).toHaveAccessibleDescription('Must be at least 8 characters.');
  await checkScreen(page, 'user-dialog');
  await page.getByLabel('Password').fill(PASSWORD);
  await button(page, 'Save').click();
  await expect(page.getByRole('row', { name: /newcomer/ })).toContainText('Operator');
  await checkScreen(page, 'users');

  const [own, elsewhere] = [
    await (await browser.newContext({ baseURL: site.url })).newPage(),
    await browser.newPage({ baseURL: site.url }),
  ];
  await signIn(elsewhere, 'newcomer@example.com');
  await signIn(own, 'newcomer@example.com', '/account');
  await own.getByLabel('Current password').fill(PASSWORD);
  await own.getByLabel('New password').fill('another password');
  await button(own, 'Change password').click();
  await expect(own.getByText('Your password is changed.')).toBeVisible();
  await lookAgain(elsewhere);
  await expect(elsewhere.getByText('You have been signed out.')).toBeVisible();
  await checkScreen(elsewhere, 'signed-out');
  await elsewhere.reload();
  await expect(elsewhere).toHaveURL(/\/login/);

  await own.getByLabel('Token name').fill('nightly');
  // Both land before the answer can.
  await own.getByLabel('Token name').evaluate((field) => {
    for (let presses = 0; presses < 2; presses++)
      field.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter', bubbles: true }));
  });
  const api = new Api(site.url, await own.getByText(/^rp_/).textContent());
  expect(await api.ok('GET', '/api/me')).toMatchObject({ email: 'newcomer@example.com', role: 'OPERATOR' });
  await expect(button(own, 'Create token')).toBeEnabled();
  const { id } = await api.ok('GET', '/api/me');
  expect((await api.ok('GET', `/api/users/${id}/tokens`)).total).toBe(1);
  await checkScreen(own, 'account');

  await test.step('an open tab follows a change of role, and keeps what was typed', async () => {
    const studio = own.getByRole('link', { name: 'Query Studio' });
    await own.getByLabel('Token name').fill('half typed');
    await site.admin.ok('PATCH', `/api/users/${id}`, { role: 'MANAGER' });
    await expect(studio).toBeVisible();
    await expect(own.getByLabel('Token name')).toHaveValue('half typed');
    await own.getByRole('link', { name: 'Connections' }).click();
    await expect(button(own, 'Add connection')).toBeVisible();
    await site.admin.ok('PATCH', `/api/users/${id}`, { role: 'VIEWER' });
    await lookAgain(own);
    await expect(button(own, 'Add connection').or(studio)).toHaveCount(0);
    await own.goto('/account');
  });
  await button(own, 'Revoke nightly').click();
  await button(own, 'Confirm revoking nightly').click();
  await expect(own.getByText('No tokens yet.')).toBeVisible();
  expect((await api.send('GET', '/api/me')).status).toBe(401);

  const foreign = await own.request.post('/api/me/password', {
    headers: { origin: 'https://elsewhere.example' },
    data: {},
  });
  expect(foreign.status()).toBe(403);
  await own.getByRole('button', { name: /newcomer@example.com/ }).click();
  await elsewhere.context().addCookies(await own.context().cookies());
  const statusOfCopy = async () => (await elsewhere.request.get('/api/me')).status();
  expect(await statusOfCopy()).toBe(200);
  await own.getByRole('menuitem', { name: 'Sign out' }).click();
  await expect(own).toHaveURL(/\/login/);
  expect(await statusOfCopy()).toBe(401);
  await signIn(own, 'newcomer@example.com', '/', 'another password');
  await Promise.all([own.close(), elsewhere.close()]);
});

test('an admin masks a column, and a viewer no longer sees it in an earlier run', async ({ page, site }) => {
  const { source, target } = await createShop();
  const entity = await site.admin.addEntity(await site.admin.addPipeline(source, target, 'Guarded'), {
    sourceTable: 'Track',
  });
  await site.admin.validate(entity);

  await signIn(page, ADMIN.email, '/connections');
  await button(page, 'Actions for Guarded source').click();
  await page.getByRole('menuitem', { name: 'Data access policy' }).click();
  await button(page, 'Add column').click();
  await page.getByLabel('Table of masked column 1').fill('Track');
  await page.getByLabel('Masked column 1', { exact: true }).fill('Price');
  await button(page, 'Save policy').click();
  await expect(page.getByText('The table "Track" has no column "Price".')).toBeVisible();
  await page.getByLabel('Masked column 1', { exact: true }).fill('UnitPrice');
  await button(page, 'Save policy').click();
  await expect(page.getByText('Saved.')).toBeVisible();
  await checkScreen(page, 'policy');
  await page.goto('/connections');
  await button(page, 'Actions for Guarded target').click();
  await page.getByRole('menuitem', { name: 'Data access policy' }).click();
  await expect(page.getByRole('listitem').filter({ hasText: 'Track.UnitPrice' })).toContainText(
    'Guarded source',
  );
  await checkScreen(page, 'policy-inherited');

  await page.context().clearCookies();
  await signIn(page, (await site.admin.addUser('VIEWER')).email, validatorPath(entity));
  await expect(verdict(page)).toHaveText('5 differences found; 39 values tolerated');
  await expect(page.locator('[data-differs="UnitPrice"]')).toHaveText(['masked', 'masked']);
});
