import which from 'which'

/** The system's Chromium where there is one, and otherwise Playwright's own. */
export const launchOptions = {
  executablePath: process.env.CHROMIUM ?? which.sync('chromium', { nothrow: true }) ?? undefined,
  args: [
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    '--disable-quic',
    '--no-first-run',
  ],
}
