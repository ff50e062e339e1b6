// Starts the app that `npm run dist` left in release/, and takes the tour in it. A command line may name another.
import { spawn } from 'node:child_process'
import { globSync } from 'node:fs'
import { resolve } from 'node:path'
import { chromium, expect as atOnce } from '@playwright/test'
import { stop, untilOutput, Weft } from './support/weft.ts'
import { App } from './support/window.ts'

const BUILT = [
  'release/linux*-unpacked/weft',
  'release/mac*/Weft.app/Contents/MacOS/Weft',
  'release/win*-unpacked/Weft.exe',
]
const [program, ...args] = process.argv.length > 2 ? process.argv.slice(2) : globSync(BUILT).slice(0, 1)
if (!program) throw new Error('There is no packaged app. Run `npm run dist` first.')
const expect = atOnce.configure({ timeout: 60_000 })

await using weft = new Weft()
const { DISPLAY, XAUTHORITY } = process.env
// Its fuses keep Playwright's own launcher out, so it is driven as a browser. Only an installed package may use Chromium's sandbox.
const flags = ['--remote-debugging-port=0', ...(process.platform === 'linux' ? ['--no-sandbox'] : [])]
const child = spawn(resolve(program), [...args, ...flags], {
  cwd: weft.project,
  env: { ...weft.env, DISPLAY, XAUTHORITY },
})
try {
  const [address] = /ws:\S+/.exec(await untilOutput(child.stderr, /ws:\S+\s/))!
  child.stderr.pipe(process.stderr)
  const [context] = (await chromium.connectOverCDP(address)).contexts()
  const page = context.pages()[0] ?? (await context.waitForEvent('page'))
  const app = new App(page, weft)
  await app.newSession('Tour')
  await app.send('Show me around')
  for (const subject of ['receipt.sh', 'sh test.sh']) {
    await expect(page.getByLabel(/^Approval:/)).toContainText(subject)
    await app.button('Allow').click()
  }
  await expect(app.transcript).toContainText('The test passed')
  console.log('The packaged app completed the tour.')
} finally {
  await stop(child)
}
