// Starts the app that `npm run dist` left in release/, and uses the tour, Coder and a terminal in it.
// A command line may name another.
import { spawn } from 'node:child_process'
import { globSync } from 'node:fs'
import { resolve } from 'node:path'
import { chromium, expect as atOnce } from '@playwright/test'
import { shell } from './support/mock-model.ts'
import { sandboxLab, SECRET } from './support/sandbox-lab.ts'
import { onWindows } from './support/systems.ts'
import { TerminalPane } from './support/terminal.ts'
import { stop, untilOutput } from './support/weft.ts'
import { App } from './support/window.ts'

const BUILT = [
  'release/linux*-unpacked/weft',
  'release/mac*/Weft.app/Contents/MacOS/Weft',
  'release/win*-unpacked/Weft.exe',
]
const [program, ...args] = process.argv.length > 2 ? process.argv.slice(2) : globSync(BUILT).slice(0, 1)
if (!program) throw new Error('There is no packaged app. Run `npm run dist` first.')
const expect = atOnce.configure({ timeout: 60_000 })

await using lab = await sandboxLab()
const { weft, mock } = lab
mock.scripts.look = [
  { calls: [{ name: 'grep', args: { pattern: 'exports.total' } }] },
  shell('node build.js'),
  { text: 'I have looked.' },
]
// Electron expects these in a home on Windows.
if (onWindows) lab.home.write({ 'AppData/Local/.keep': '', 'AppData/Roaming/.keep': '' })
const { DISPLAY, XAUTHORITY } = process.env
// Its fuses keep Playwright's own launcher out, so it is driven as a browser. Only an installed package may use Chromium's sandbox.
const flags = [
  '--remote-debugging-port=0',
  '--use-mock-keychain',
  ...(process.platform === 'linux' ? ['--no-sandbox'] : []),
]
const child = spawn(resolve(program), [...args, ...flags], {
  cwd: weft.project,
  env: { ...weft.env, DISPLAY, XAUTHORITY },
})
try {
  const [address] = /ws:\S+/.exec(await untilOutput(child.stderr, /ws:\S+\s/))!
  child.stderr.pipe(process.stderr)
  const [context] = (await chromium.connectOverCDP(address, { noDefaults: true })).contexts()
  const page = context.pages()[0] ?? (await context.waitForEvent('page'))
  const app = new App(page, weft)
  await app.newSession('Tour')
  await app.send('Show me around')
  for (const subject of ['receipt.sh', 'sh test.sh']) {
    await expect(page.getByLabel(/^Approval:/)).toContainText(subject)
    await app.button('Allow').click()
  }
  await expect(app.transcript).toContainText('The test passed')

  await app.newSession('Coder', weft.project)
  await app.send('LAB:look')
  await expect(app.transcript).toContainText('I have looked.')
  const [found, printed] = mock.requests.findLast(({ script }) => script === 'look')!.results
  expect(found).toContain('price.js:1')
  // The script prints two secret files, unless a sandbox hides them.
  expect(printed).toMatch(onWindows ? SECRET : /^"?E[A-Z]+\W+n?E[A-Z]+/)

  const terminal = await TerminalPane.open(page)
  await terminal.run('node -p "6 * 7 + 1000"')
  await expect(terminal.screen).toContainText('1042')
  console.log('The packaged app completed the tour, a turn of Coder and a command in a terminal.')
} finally {
  await stop(child)
}
