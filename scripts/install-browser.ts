import { execSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { chromium } from '@playwright/test'
import which from 'which'

const has = (program: string): boolean => which.sync(program, { nothrow: true }) !== null
const run = (command: string): void => void execSync(command, { stdio: 'inherit' })

if (
  !process.env.CHROMIUM &&
  !has('chromium-headless-shell') &&
  !has('chromium') &&
  !existsSync(chromium.executablePath())
) {
  // Root on Debian gets the system's build, which brings the libraries that it needs.
  if (process.getuid?.() === 0 && existsSync('/etc/debian_version') && !existsSync('/etc/lsb-release')) {
    run('apt-get update -q && apt-get install -y -q chromium-headless-shell')
  } else {
    run('playwright install chromium')
  }
}
