import { defineConfig } from '@playwright/test'
import { launchOptions } from './test/support/browser.ts'

export default defineConfig({
  projects: [
    { name: 'browser', testDir: 'test/e2e' },
    { name: 'desktop', testDir: 'test/desktop' },
    { name: 'agents', testDir: 'test/agents', testMatch: '*.spec.ts' },
  ],
  fullyParallel: true,
  forbidOnly: true,
  // A test that passes only the second time is listed as flaky, with the page as it was.
  retries: process.env.CI ? 1 : 0,
  failOnFlakyTests: true,
  workers: 2,
  reporter: 'list',
  timeout: 120_000,
  expect: { timeout: 30_000, toPass: { timeout: 30_000 } },
  use: { launchOptions, viewport: { width: 1400, height: 900 }, actionTimeout: 30_000 },
})
