import { createItems } from '../support/shop';
import { ADMIN } from '../support/site';
import { button, checkScreen, expect, signIn, test, validatorPath, verdict } from './fixtures';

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

  const { source, target } = await createItems(10, 10);
  const ids = await site.admin.addEntity(await site.admin.addPipeline(source, target, 'Replica'));
  const pipelineRoute = `/api/pipelines/${ids.pipelineId}`;
  const entityRoute = `${pipelineRoute}/entities/${ids.entityId}`;
  const held = () =>
    Promise.all([pipelineRoute, entityRoute].map(async (route) => (await rival.ok('GET', route)).options));
  const [limit, fetchSize] = [page.getByLabel('Max rows per second'), page.getByLabel('Fetch size')];
  const saved = page.getByRole('status', { name: 'Saved options' });

  await test.step('options are saved for the pipeline and the entity, and only those that were set', async () => {
    await page.goto(validatorPath(ids));
    await button(page, 'Validate').click();
    await button(page, 'Start validation').click();
    await expect(verdict(page)).toHaveText('1 difference found');
    await expect(page.getByRole('grid').getByRole('rowheader')).toHaveText(['10']);
    await checkScreen(page, 'one-difference');

    await button(page, 'Validate').click();
    await limit.fill('fast');
    await button(page, 'Save for the pipeline').click();
    await expect(limit).toHaveAccessibleDescription(/whole number/);
    await limit.fill('5,000');
    await fetchSize.fill('500');
    await button(page, 'Save for the pipeline').click();
    await expect(fetchSize).toHaveAccessibleDescription('Saved for the pipeline');

    await limit.fill('');
    await rival.ok('PATCH', entityRoute, { options: { parallelism: 2 } });
    await button(page, 'Save for this entity').click();
    await refusal('“Key ranges at once”');
    await button(page, 'Overwrite with mine').click();
    await expect(limit).toHaveAccessibleDescription(/^Saved for this entity/);
    await expect(saved).toContainText("Max rows per second: 5000 (this entity's wins)");
    await checkScreen(page, 'options-saved');
    expect(await held()).toEqual([{ maxRowsPerSecond: 5000, fetchSize: 500 }, { maxRowsPerSecond: null }]);
    await button(page, 'Cancel').click();
  });

  await test.step('a run takes the saved options for all that the user left alone, and they can be cleared', async () => {
    await page.reload();
    await button(page, 'Run again').click();
    await expect(fetchSize).toHaveValue('500');
    await rival.ok('PATCH', pipelineRoute, { options: { fetchSize: 700, maxRowsPerSecond: 5000 } });
    await page.getByLabel('Max runtime (seconds)').fill('60');
    await button(page, 'Start validation').click();
    const scope = page.getByLabel('Scope and options');
    await expect(scope).toContainText('Fetch size: 700');
    await expect(scope).toContainText('Max runtime (seconds): 60');
    await expect(scope).not.toContainText('Max rows per second');

    await button(page, 'Validate').click();
    await button(page, 'Clear the options of this entity').click();
    await expect(limit).toHaveValue('5000');
    expect((await held())[1]).toEqual({});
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
      /Was refused: update saved workflow \("Theirs", "Demo"\)/,
      /Signed in with a password/,
    ])
      await expect(page.getByRole('row', { name }).first()).toBeVisible();
    await checkScreen(page, 'audit-changes');
  });
});
