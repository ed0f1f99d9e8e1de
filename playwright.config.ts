import { defineConfig } from '@playwright/test';
import { chromiumPath } from './scripts/servers/programs';

export default defineConfig({
  testDir: 'tests/browser',
  globalSetup: './tests/support/start-browser-servers.ts',
  workers: 1,
  forbidOnly: true,
  timeout: 180_000,
  expect: { timeout: 20_000 },
  reporter: 'list',
  use: {
    viewport: { width: 1360, height: 900 },
    actionTimeout: 20_000,
    launchOptions: {
      executablePath: chromiumPath(),
      args: ['--disable-background-networking', '--disable-component-update', '--disable-quic'],
    },
  },
});
