import { ADMIN } from '../support/site';
import { button, checkScreen, expect, signIn, test } from './fixtures';

test('a stale form is refused, keeps its text, and offers two ways on', async ({ page, site }) => {
  const rival = await site.admin.addUser('SUPER_ADMIN');
  const refusal = (fields: string) =>
    expect(page.getByRole('alert').filter({ hasText: `${rival.email} changed ${fields} at` })).toBeVisible();

  await test.step('a dialog does not enable a user who was disabled meanwhile', async () => {
    const { id, email } = await site.admin.addUser('VIEWER');
    await signIn(page, ADMIN.email, '/users');
    await button(page, `Actions for ${email}`).click();
    await page.getByRole('menuitem', { name: 'Edit' }).click();
    await page.getByLabel('Email').fill('typed@example.com');
    await rival.ok('PATCH', `/api/users/${id}`, { disabled: true });
    await button(page, 'Save').click();
    await refusal('disabled');
    await expect(page.getByLabel('Email')).toHaveValue('typed@example.com');
    await checkScreen(page, 'stale-dialog');
    expect(await rival.ok('GET', `/api/users/${id}`)).toMatchObject({ email, disabled: true });
    await page.getByLabel('Disabled').check();
    await button(page, 'Overwrite with mine').click();
    await expect(page.getByRole('row', { name: /typed@example.com/ })).toContainText('Disabled');
  });

  await test.step('a page saves over its own saves, and reloads over those of others', async () => {
    const [pipeline] = (await rival.ok('GET', '/api/pipelines')).items;
    const yaml = 'tables:\n  - fullyQualifiedName: customers\n';
    const { id } = await rival.ok('POST', '/api/saved-workflows', {
      name: 'First',
      pipelineId: pipeline.id,
      yaml,
    });
    await page.goto(`/workflows/${id}`);
    for (const name of ['Second', 'Third']) {
      await page.getByLabel('Name', { exact: true }).fill(name);
      await button(page, 'Save').click();
      await expect(page.getByRole('heading', { name })).toBeVisible();
    }
    await rival.ok('PATCH', `/api/saved-workflows/${id}`, { name: 'Theirs' });
    await page.getByLabel('Name', { exact: true }).fill('Mine');
    await button(page, 'Save').click();
    await refusal('name');
    await checkScreen(page, 'stale-page');
    page.once('dialog', (leaving) => void leaving.accept());
    await button(page, 'Discard mine and reload').click();
    await expect(page.getByLabel('Name', { exact: true })).toHaveValue('Theirs');
    await rival.ok('DELETE', `/api/saved-workflows/${id}`);
  });

  await test.step('the audit log shows the change, the refusal and the sign-in', async () => {
    await page.goto('/audit');
    for (const name of [
      /name from "Third" to "Theirs"/,
      /Was refused: update saved workflow \("Theirs"\)/,
      /Signed in with a password/,
    ])
      await expect(page.getByRole('row', { name }).first()).toBeVisible();
    await checkScreen(page, 'audit-changes');
  });
});
