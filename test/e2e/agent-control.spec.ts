import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { isRunning } from '../support/kit.ts'
import { descendantsOf } from '../support/processes.ts'
import { script, scriptedAgent } from '../support/scripted-agent.ts'
import { expect, test } from '../support/window.ts'

test('a mode that asks less shows while it lasts, and lasts only where it is remembered', async ({
  app,
  page,
  weft,
}) => {
  // A known agent, because only a profile can tell which modes ask less. This one opens every session in `auto`.
  weft.writeSettings({ agents: { claude: scriptedAgent({ modes: true, store: weft.home }) } })
  const badge = app.button('Asks less: Auto')
  const remember = page.getByRole('checkbox', { name: 'Remember for this project' })
  let turns = 0
  async function expectMode(mode: 'default' | 'auto') {
    await app.send(script({ say: `Turn ${++turns}: ` }, { report: 'session' }))
    await expect(app.transcript).toContainText(new RegExp(`Turn ${turns}: \\{.*"mode":"${mode}"`))
    await expect(badge).toBeVisible({ visible: mode === 'auto' })
    await expect(app.button('Stop')).toBeHidden()
  }
  async function loosen() {
    await app.button('Claude: options').click()
    await page.getByRole('combobox', { name: 'Mode', exact: true }).click()
    await page.getByRole('option', { name: 'Auto' }).click()
    await page.keyboard.press('Escape')
    await expect(badge).toBeVisible()
  }
  async function setRemembered(checked: boolean) {
    await badge.click()
    await remember.click()
    await expect(remember).toBeChecked({ checked })
    await page.keyboard.press('Escape')
  }

  await app.open()
  await app.newSession('Claude', weft.project)
  await expectMode('default')
  await loosen()
  await expectMode('auto')
  await page.keyboard.press('ControlOrMeta+Shift+.')
  await expect(page.getByText('Every agent has been stopped.')).toBeVisible()
  await expect(badge).toBeHidden()
  await expectMode('default')

  await loosen()
  await setRemembered(true)
  await app.quit()
  await app.open()
  await expectMode('auto')
  await app.newSession('Claude', weft.home)
  await expectMode('default')
  await app.newSession('Claude', weft.project)
  await expectMode('auto')
  await setRemembered(false)
  await app.newSession('Claude', weft.project)
  await expectMode('default')
})

test('Stop all ends every turn, request and process, and starts nothing that was queued', async ({
  app,
  page,
  weft,
}) => {
  const children = join(weft.home, 'children')
  weft.writeSettings({
    agents: { polite: scriptedAgent(), stubborn: scriptedAgent({ stubborn: true, children }) },
  })
  await app.open()
  await app.newSession('polite', weft.project)
  await app.send(
    `Waiting\n${script({ run: 'echo $$ >server; exec sleep 600', background: true, ask: false }, { run: 'touch asked' })}`,
  )
  await expect(app.button('Allow')).toBeVisible()
  await app.send(script({ write: 'queued', content: '', ask: false }))
  await app.newSession('stubborn', weft.project)
  await app.send(`Deaf\n${script({ onCancel: 'ignore' }, { say: 'Not ' }, { say: 'listening.' }, { hang: true })}`)
  await expect(app.transcript).toContainText('Not listening.')
  const started = [
    ...descendantsOf(app.server!.child.pid!).map(({ pid }) => pid),
    ...JSON.parse(readFileSync(children, 'utf8')),
    Number(readFileSync(join(weft.project, 'server'), 'utf8')),
  ]
  expect(new Set(started.filter(isRunning)).size).toBeGreaterThanOrEqual(5)

  await page.getByRole('button', { name: /^Approvals/ }).click()
  await app.button('Stop all').click()
  await expect(page.getByText('Every agent has been stopped.')).toBeVisible()
  expect(started.filter(isRunning)).toEqual([])
  await expect(page.getByText('Nothing is waiting')).toBeVisible()
  await app.button('Audit log').click()
  await expect(page.getByRole('list', { name: 'Audit log' })).toContainText('Withdrawntouch asked')

  await app.button('Back').click()
  await app.send('Again')
  await expect(app.transcript).toContainText(/You said: .*Again/s)
  expect(['asked', 'queued'].filter((name) => existsSync(join(weft.project, name)))).toEqual([])
})
