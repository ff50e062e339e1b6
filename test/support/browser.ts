import which from 'which'

const find = (program: string) => which.sync(program, { nothrow: true }) ?? undefined

/** The system's Chromium where there is one, and otherwise Playwright's own. The headless shell takes a fifth less CPU. */
export const launchOptions = {
  executablePath: process.env.CHROMIUM ?? find('chromium-headless-shell') ?? find('chromium'),
  args: [
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    '--disable-quic',
    '--no-first-run',
  ],
}
