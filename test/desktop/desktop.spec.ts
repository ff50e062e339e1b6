import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { _electron, type ElectronApplication } from '@playwright/test'
import { PORT_REQUEST } from '../../common/link.ts'
import { identifySync, isAlive } from '../../main/processes/system/process-identity.ts'
import { descendantsOf, processesWith } from '../support/processes.ts'
import { Repository } from '../support/repository.ts'
import { script, scriptedAgent } from '../support/scripted-agent.ts'
import { TerminalPane } from '../support/terminal.ts'
import { SshHost } from '../support/ssh-host.ts'
import { ROOT, stop, type Weft } from '../support/weft.ts'
import { App, expect, test } from '../support/window.ts'

const executablePath: string = createRequire(import.meta.url)('electron')
/** Set WEFT_APP to test an unpacked build instead of the checkout. */
const appFolder = process.env.WEFT_APP ?? ROOT

function environmentOf(weft: Weft) {
  const { DISPLAY, XAUTHORITY } = process.env
  return (
    process.platform === 'linux' ? { ...weft.env, DISPLAY, XAUTHORITY } : { ...process.env, WEFT_HOME: weft.data }
  ) as Record<string, string>
}

const launched: ChildProcess[] = []
test.afterEach(() => Promise.all(launched.splice(0).map((child) => stop(child))))

async function launch(weft: Weft, ...args: string[]) {
  const electron = await _electron.launch({
    executablePath,
    args: [appFolder, ...args],
    env: environmentOf(weft),
    cwd: weft.project,
  })
  launched.push(electron.process())
  const page = await electron.firstWindow()
  return { electron, page, app: new App(page, weft) }
}

/** Runs a script in the page from main. The driver's own handle does not survive a crash or a refused navigation. */
const inPage = (electron: ElectronApplication, code: string) =>
  electron.evaluate(
    ({ BrowserWindow }, code) => BrowserWindow.getAllWindows()[0].webContents.executeJavaScript(code),
    code,
  )

/** Answers each native message box with this button, and gives the messages shown so far. */
const answerBoxes = (electron: ElectronApplication, response: number) =>
  electron.evaluateHandle(({ dialog }, response) => {
    const shown: string[] = []
    dialog.showMessageBox = (async (_: unknown, { message }: any) => ({
      response,
      checkboxChecked: !shown.push(message),
    })) as any
    return shown
  }, response)

test('a tour turn runs over the port, and quitting leaves no process', async ({ weft }) => {
  const { electron, page, app } = await launch(weft)
  await app.newSession('Tour')
  await app.send('Show me around')
  for (const subject of ['receipt.sh', 'sh test.sh']) {
    await expect(page.getByLabel(/^Approval:/)).toContainText(subject)
    await app.button('Allow').click()
  }
  await expect(app.transcript).toContainText('The test passed')
  await expect(app.button('Stop')).toBeHidden()
  expect(page.url()).toMatch(/^weft:\/\/app\//)
  expect(await page.evaluate(() => ['require', 'process', 'electron'].filter((name) => name in window))).toEqual([])

  const children = descendantsOf(electron.process().pid!)
  expect(children.some(({ command }) => command.includes('worker.js'))).toBe(true)
  const identities = children.flatMap(({ pid }) => identifySync(pid) ?? [])
  await electron.close()
  await expect.poll(() => identities.filter(isAlive)).toEqual([])
})

test('a terminal runs top through a resize and a reload, and quitting leaves no process', async ({ weft }) => {
  test.skip(process.platform !== 'linux', 'The check for processes reads /proc.')
  const { electron, page, app } = await launch(weft)
  const resize = (height: number) =>
    electron.evaluate(({ BrowserWindow }, height) => BrowserWindow.getAllWindows()[0].setSize(900, height), height)
  await resize(760)
  await app.newSession('Tour')
  const terminal = await TerminalPane.open(page)
  await terminal.runTopThroughResizeAndReload(() => resize(1000))
  await terminal.run('top')
  await expect.poll(() => processesWith(`HOME=${weft.home}`)).toContain('top')
  await electron.close()
  await expect.poll(() => processesWith(`HOME=${weft.home}`)).toEqual([])
})

test('the window never navigates, and only web and mail links open outside', async ({ weft }) => {
  const { electron, app } = await launch(weft)
  const opened = await electron.evaluateHandle(({ shell }) => {
    const urls: string[] = []
    shell.openExternal = async (url) => void urls.push(url)
    return urls
  })
  await expect(app.button('New session').first()).toBeVisible()
  await inPage(
    electron,
    `location.href = 'http://127.0.0.1:1/'; open('ssh://127.0.0.1'); open('https://127.0.0.1:1/docs')`,
  )
  await expect.poll(() => opened.jsonValue()).toEqual(['https://127.0.0.1:1/docs'])
  expect(await inPage(electron, 'location.origin')).toBe('weft://app')
  expect(electron.windows()).toHaveLength(1)
  await electron.close()
})

test('a running turn outlives a crash of the page, and quitting during it warns', async ({ weft }) => {
  weft.writeSettings({ agents: { mine: scriptedAgent() } })
  const { electron, app } = await launch(weft)
  await app.newSession('mine', weft.project)
  await app.send(script({ say: 'Still ' }, { say: 'here' }, { waitForCancel: true }))
  await expect(app.transcript).toContainText('Still here')

  await electron.evaluate(({ BrowserWindow }) => {
    const { webContents } = BrowserWindow.getAllWindows()[0]
    webContents.forcefullyCrashRenderer()
    return new Promise<void>((resolve) => webContents.once('did-finish-load', resolve))
  })
  const shownText = () => inPage(electron, 'document.body.innerText')
  await expect.poll(shownText).toContain('Still here')

  const boxes = await answerBoxes(electron, 0)
  await electron.evaluate(({ app }) => app.quit())
  await expect.poll(() => boxes.jsonValue()).toEqual(['An agent is still working.'])
  expect(await shownText()).toContain('Still here')
  await answerBoxes(electron, 1)
  await electron.close()
  const [{ id }] = JSON.parse((await weft.cli(['history', 'list', '--json'])).stdout)
  expect((await weft.cli(['history', 'export', id])).stdout).toMatch(/interrupted/i)
})

test('menus drive the page, a second start hands over its folder, and the place is remembered', async ({ weft }) => {
  const { electron, page, app } = await launch(weft)
  await expect(app.button('New session').first()).toBeVisible()
  await electron.evaluate(({ Menu }) => Menu.getApplicationMenu()!.getMenuItemById('help.shortcuts')!.click())
  await expect(page.getByRole('dialog', { name: 'Keyboard shortcuts' })).toBeVisible()
  await page.keyboard.press('Escape')

  const second = spawn(executablePath, [appFolder, '--no-sandbox', weft.home], {
    env: environmentOf(weft),
    stdio: 'ignore',
  })
  expect(await once(second, 'exit')).toEqual([0, null])
  await expect(page.getByRole('dialog', { name: 'New session' })).toBeVisible()

  await electron.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].setBounds({ width: 901, height: 602 }),
  )
  await electron.close()
  expect(readFileSync(join(weft.data, 'desktop/window.json'), 'utf8')).toContain('"width":901')
  const again = await launch(weft)
  expect(await again.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].getBounds().width)).toBe(
    901,
  )
  await again.electron.close()
})

test('a window on another machine names it, follows the menus, and has no way into this one', async ({ weft }) => {
  test.skip(process.platform !== 'linux', 'It starts an sshd of its own')
  await using host = await SshHost.start(weft)
  const { electron, page, app } = await launch(weft, '--remote-host=workstation')
  await expect(page).toHaveTitle('Weft on workstation')
  await expect(app.button('New session').first()).toBeVisible()
  await electron.evaluate(({ Menu }) => Menu.getApplicationMenu()!.getMenuItemById('help.shortcuts')!.click())
  await expect(page.getByRole('dialog', { name: 'Keyboard shortcuts' })).toBeVisible()
  expect(await electron.evaluate(({ ipcMain }, name) => ipcMain.listenerCount(name), PORT_REQUEST)).toBe(0)
  expect(existsSync(join(weft.data, 'history.db'))).toBe(false)

  await electron.close()
  expect((await host.far.cli(['remote', '--stop'])).stdout).toContain('Weft has stopped.')
})

test('the machine is kept awake during a turn and a check, and not while the agent waits for the user', async ({
  weft,
}) => {
  const [turnGate, checkGate] = [join(weft.scratch, 'turn'), join(weft.scratch, 'check')]
  const check = `until test -e ${checkGate}; do sleep 0.05; done`
  weft.writeSettings({ agents: { mine: scriptedAgent() }, sandbox: 'off', projects: { [weft.project]: { check } } })
  Repository.create(weft.project, { 'a.txt': 'a\n' })
  const { electron, app } = await launch(weft)
  const isAwake = () =>
    electron.evaluate(({ powerSaveBlocker }) =>
      Array.from({ length: 50 }).some((_, id) => powerSaveBlocker.isStarted(id)),
    )

  await app.newSession('mine', weft.project)
  await app.send(script({ waitForFile: turnGate }, { run: 'touch b.txt' }))
  await expect.poll(isAwake).toBe(true)
  writeFileSync(turnGate, '')
  await expect(app.button('Allow')).toBeVisible()
  await expect.poll(isAwake).toBe(false)
  await app.button('Allow').click()

  await app.button('Run check').click()
  await expect(app.button('Check: Running')).toBeVisible()
  await expect.poll(isAwake).toBe(true)
  writeFileSync(checkGate, '')
  await expect.poll(isAwake).toBe(false)
})
