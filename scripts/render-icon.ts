import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { chromium } from '@playwright/test'
import { launchOptions } from '../test/support/browser.ts'

// Draws build/icon.png, from which electron-builder makes every platform's icon. The margin is the one macOS expects.
const root = resolve(import.meta.dirname, '..')
const browser = await chromium.launch(launchOptions)
const page = await browser.newPage({ viewport: { width: 1024, height: 1024 } })
await page.setContent(`<body style="margin: 100px">${readFileSync(resolve(root, 'renderer/ui/icon.svg'), 'utf8')}`)
await page.screenshot({ path: resolve(root, 'build/icon.png'), omitBackground: true })
await browser.close()
