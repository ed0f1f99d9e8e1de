import { freePort } from '../../scripts/servers/scratch';
import { createDatabase, dropDatabases } from '../support/databases';
import { runScript } from '../support/dump';
import { startIdentityProvider } from '../support/identity-provider';
import { startMailServer } from '../support/receivers';
import { ADMIN, startSite } from '../support/site';
import { button, checkScreen, expect, signIn, test as base, validatorPath, verdict } from './fixtures';

let provider, mail;

/** A site of its own, with mail and single sign-on. */
const test = base.extend({
  site: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const port = await freePort();
      [provider, mail] = await Promise.all([
        startIdentityProvider(`http://localhost:${port}`),
        startMailServer(),
      ]);
      const site = await startSite({
        flags: ['--no-demo', '--port', String(port)],
        env: {
          ...provider.env,
          ROWPROOF_OIDC_DEFAULT_ROLE: 'OPERATOR',
          ROWPROOF_LOG_LEVEL: 'trace',
          SMTP_URL: mail.url,
        },
      });
      await use(site);
      await site.stop();
      await dropDatabases();
      provider.stop();
      mail.stop();
    },
    { scope: 'worker', timeout: 120_000 },
  ],
});

test('a newcomer is refused, then let in by single sign-on, and the admin sees how', async ({ page }) => {
  provider.account = { sub: 'newcomer', email: ADMIN.email };
  await page.goto('/account');
  await button(page, 'Use single sign-on').click();
  await expect(page.getByRole('main').getByRole('alert')).toContainText('has not verified');
  await checkScreen(page, 'login-sso');

  provider.account.email = 'newcomer@example.com';
  await button(page, 'Use single sign-on').click();
  await page.getByRole('button', { name: /newcomer@example.com/ }).click();
  await page.getByRole('menuitem', { name: 'Account' }).click();
  await expect(page.getByText('newcomer@example.com · Operator')).toBeVisible();
  await expect(page.getByLabel('Current password')).toBeHidden();
  await checkScreen(page, 'account-sso');

  await page.context().clearCookies();
  await signIn(page, ADMIN.email, '/users');
  await expect(page.getByRole('row', { name: /newcomer/ })).toContainText('Single sign-on');
  await checkScreen(page, 'users-sso');
});

const TABLE = `<img src=x onerror=alert(1)>'"\`;--\\ ?$1%s`;
const COLUMN = `=1+1</script><i id=bold>'"\`\\?$2 /*`;
const VALUE = `=cmd|' /C calc'!A0</script><img src=x onerror=alert(2)>");DROP TABLE kept;--\\\n\\! exit 1\nBcc: cell@example.com`;

async function hostileTable(engine: 'mysql' | 'postgresql', rows: string[][]) {
  const mark = engine === 'mysql' ? '`' : '"';
  const quote = (name: string) => mark + name.replaceAll(mark, mark + mark) + mark;
  const text = (value: string) => {
    const hex = Buffer.from(value).toString('hex');
    return engine === 'mysql' ? `X'${hex}'` : `convert_from('\\x${hex}', 'UTF8')`;
  };
  const database = await createDatabase(engine, [
    'CREATE TABLE kept (id INT)',
    `CREATE TABLE ${quote(TABLE)} (id VARCHAR(150) PRIMARY KEY, ${quote(COLUMN)} VARCHAR(150))`,
    ...rows.map((row) => `INSERT INTO ${quote(TABLE)} VALUES (${row.map(text)})`),
  ]);
  return { ...database, all: async () => (await database.rows(`SELECT * FROM ${quote(TABLE)}`)).sort() };
}

for (const [from, to] of [
  ['mysql', 'postgresql'],
  ['postgresql', 'mysql'],
] as const) {
  test(`hostile names and values stay text in pages, SQL, exports, mail and the log, into ${to}`, async ({
    page,
    site,
  }) => {
    const { admin } = site;
    const before = [
      ['1', 'plain'],
      [`${VALUE} extra`, VALUE],
    ];
    const source = await hostileTable(from, [
      ['1', VALUE],
      [VALUE, VALUE],
    ]);
    const target = await hostileTable(to, before);
    const pipeline = await admin.addPipeline(source, target, TABLE);
    const entity = await admin.addEntity(pipeline, { sourceTable: TABLE });
    await admin.ok('POST', '/api/email-subscriptions', {
      recipients: [`${to}@example.com`],
      eventTypes: ['gluesync.validation.differences-found'],
      pipelineIds: [pipeline.id],
    });
    const run = await admin.validate(entity);

    const injected = page.locator('img[src=x], #bold');
    await signIn(page, ADMIN.email, validatorPath(entity));
    await expect(verdict(page)).toHaveText('3 differences found');
    await expect(page.getByRole('grid')).toContainText(COLUMN);
    await expect(page.getByRole('grid')).toContainText('</script><img');
    await expect(injected).toHaveCount(0);
    for (const path of ['/', `/pipelines/${pipeline.id}/entities/${entity.entityId}`, '/audit']) {
      await page.goto(path);
      await expect(page.getByRole('main')).toContainText(TABLE);
      await expect(injected).toHaveCount(0);
    }

    const exported = (format: string) =>
      page.request.get(`/data-comparison/runs/${run.jobId}/export?format=${format}`);
    const csv = await exported('csv');
    expect(csv.headers()['content-disposition']).toMatch(/^attachment; filename="[\w.-]+"$/);
    expect(await csv.text()).toMatch(/"'=1\+1[^]*"'=cmd/);
    expect(await csv.text()).not.toMatch(/(?:^|,)"?=/m);
    const lines = (await (await exported('jsonl')).text()).trimEnd().split('\n');
    expect(lines.flatMap((line) => JSON.parse(JSON.parse(line).columnDiffsJson ?? '[]'))).toMatchObject([
      { column: COLUMN, sourceValue: { value: VALUE } },
    ]);

    const message = await mail.arrived(`${to}@example.com`);
    expect(message.recipients).toEqual([`${to}@example.com`]);
    expect(message.text + message.html).not.toContain('cmd|');
    const script = await (await exported('sql')).text();
    // A blank page has no policy of ours to hold an injected script back.
    for (const html of [await (await exported('html')).text(), message.html]) {
      await page.goto('about:blank');
      await page.setContent(html);
      await expect(page.locator('body')).toContainText(TABLE);
      await expect(injected).toHaveCount(0);
    }

    const { id } = (await admin.reconcile(run)).body;
    expect(await target.all()).toEqual(await source.all());
    await admin.ok('POST', `/data-comparison/reconciliations/${id}/undo`);
    expect(await target.all()).toEqual(before);
    await runScript(target, script);
    expect(await target.all()).toEqual(await source.all());
    expect(await target.value('SELECT count(*) FROM kept')).toBe('0');
    expect(site.started.stderr).not.toMatch(/cmd\||^[^{\n]/m);
  });
}
