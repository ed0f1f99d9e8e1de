import AxeBuilder from '@axe-core/playwright';
import { test as base, expect, type Page } from '@playwright/test';
import { dropDatabases } from '../support/databases';
import { PASSWORD, startSite } from '../support/site';
import { watchWords } from './plain-words';

export { expect };

type Site = Awaited<ReturnType<typeof startSite>>;

/** Every test gets the one site, with its demo, and fails on any error in the browser's scripts, anything that the policy blocks, or words meant for programs. */
export const test = base.extend<object, { site: Site; jargon: Set<string> }>({
  // Every context is watched, also those that a test opens itself.
  jargon: [
    async ({ browser }, use) => {
      const [seen, open] = [new Set<string>(), browser.newContext.bind(browser)];
      browser.newContext = async (options) => {
        const context = await open(options);
        await watchWords(context, seen);
        return context;
      };
      await use(seen);
    },
    { scope: 'worker', auto: true },
  ],
  site: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const site = await startSite({ flags: [] });
      await use(site);
      // A request whose page has closed may still be at work, and would log that the store is gone.
      const logged = site.started.stderr;
      await site.stop();
      await dropDatabases();
      expect(logged).toBe('');
    },
    { scope: 'worker', timeout: 120_000 },
  ],
  baseURL: ({ site }, use) => use(site.url),
  async page({ page, jargon }, use) {
    const errors: string[] = [];
    page.on('pageerror', (error) => errors.push(error.message));
    page.on('console', (line) => line.text().includes('Content Security Policy') && errors.push(line.text()));
    await use(page);
    errors.push(...jargon);
    jargon.clear();
    expect(errors).toEqual([]);
  },
});

export async function signIn(page: Page, email: string, path = '/', password = PASSWORD) {
  await page.goto(path);
  await page.getByLabel('Email').fill(email);
  await page.getByLabel('Password').fill(password);
  await page.getByRole('button', { name: 'Sign in' }).click();
  await expect(page.getByRole('navigation', { name: 'Main' })).toBeVisible();
}

export function validatorPath({ pipelineId, entityId }) {
  return `/data-comparison?pipelineId=${pipelineId}&entityId=${entityId}`;
}

export function button(page: Page, name: string | RegExp) {
  return page.getByRole('button', { name, exact: true });
}

export function verdict(page: Page) {
  return page.getByRole('region', { name: 'Run summary' }).getByRole('heading');
}

export async function validate(page: Page, setOptions = async () => {}) {
  await button(page, 'Validate').click();
  await setOptions();
  await button(page, 'Start validation').click();
  await expect(page.getByRole('dialog')).toBeHidden();
}

/** Checks the screen with axe in light and in dark. On request, it leaves a picture of each in `test-results/screens`. */
export async function checkScreen(page: Page, name: string) {
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    if (process.env.ROWPROOF_TEST_SCREENSHOTS)
      await page.screenshot({
        path: `test-results/screens/${name}-${colorScheme}.png`,
        animations: 'disabled',
      });
    // The pages have no frames, and only their colours differ in the dark.
    const axe = new AxeBuilder({ page }).setLegacyMode();
    const { violations } = await (colorScheme === 'dark' ? axe.withRules('color-contrast') : axe).analyze();
    expect
      .soft(
        violations.flatMap(({ id, nodes }) =>
          nodes.map(
            ({ html, any }) => `${name}, ${colorScheme}: ${id}: ${html.slice(0, 200)} ${any[0]?.message}`,
          ),
        ),
      )
      .toEqual([]);
  }
  expect
    .soft(
      await page.evaluate('document.documentElement.scrollWidth - innerWidth'),
      `${name} scrolls sideways`,
    )
    .toBeLessThanOrEqual(0);
}
