import { createScratch } from '../../scripts/servers/scratch';
import { createDatabase } from '../support/databases';
import { ADMIN } from '../support/site';
import { certify, startTlsFront } from '../support/tls-front';
import { button, checkScreen, expect, signIn, test } from './fixtures';

test("a server's new issuer is refused, and accepted from the connection's menu", async ({ page, site }) => {
  const scratch = createScratch();
  const front = await startTlsFront((await createDatabase('postgresql')).url);
  front.certificate = await certify(scratch.folder, 'Old CA');
  const { id } = await site.admin.ok('POST', '/api/connections', { name: 'Billing', url: front.url });
  const path = `/api/connections/${id}`;
  await site.admin.ok('POST', `${path}/test`, {});
  front.certificate = await certify(scratch.folder, 'New CA');
  await scratch.stop();

  await signIn(page, ADMIN.email, '/connections');
  const [row, dialog] = [page.getByRole('row', { name: /Billing/ }), page.getByRole('dialog')];
  async function choose(name: string) {
    await button(page, 'Actions for Billing').click();
    await page.getByRole('menuitem', { name }).click();
  }
  await choose('Edit');
  await button(page, 'Test connection').click();
  await expect(dialog).toContainText(/another issuer: CN=New CA .* where it had CN=Old CA/);
  await checkScreen(page, 'tls-refused');
  await button(page, 'Cancel').click();

  await choose('Accept TLS change');
  await checkScreen(page, 'tls-accept');
  await button(page, 'Accept').click();
  await expect(row).toContainText('issued by CN=New CA');
  await site.admin.ok('POST', `${path}/test`, {});
  await site.admin.ok('DELETE', path);
  front.close();
});
