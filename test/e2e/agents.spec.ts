import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Page } from '@playwright/test'
import { serveAgentPackage } from '../support/npm-registry.ts'
import { descendantsOf } from '../support/processes.ts'
import { script, scriptedAgent } from '../support/scripted-agent.ts'
import { type App, expect, test } from '../support/window.ts'

const row = (page: Page, name: string) => page.getByRole('group', { name, exact: true })

async function openAgentsPage(app: App) {
  await app.open()
  await app.page.evaluate(() => (location.hash = '#/settings/agents'))
}

test('an agent is installed with progress, and logged in through a terminal in the window', async ({
  app,
  page,
  weft,
}) => {
  const login = join(weft.home, 'login')
  const ask = `printf 'Visit http://127.0.0.1:1/device and paste the code: '; [ -t 0 ] && read code && echo $code > ${login}`
  const authMethods = [{ id: 'code', name: 'A code', _meta: { 'terminal-auth': { command: 'sh', args: ['-c', ask] } } }]
  const answers = { initialize: { protocolVersion: 1, authMethods } }
  using registry = await serveAgentPackage(weft, 'claude', { loginFile: login, answers })
  const download = Promise.withResolvers<void>()
  registry.state.hold = download.promise
  weft.writeSettings({
    agents: { broken: scriptedAgent({ atStart: [{ stderr: 'unknown flag --acp\n' }, { exit: 2 }] }) },
  })

  await openAgentsPage(app)
  await expect(row(page, 'broken')).toContainText('unknown flag --acp')
  await app.button('Install Claude').click()
  await expect(row(page, 'Claude').getByRole('status')).toContainText('Fetching')
  await app.button('Cancel installing Claude').click()
  await expect.poll(() => readdirSync(join(weft.data, 'agents/.installed/claude'))).toEqual([])
  await app.button('Install Claude').click()
  download.resolve()
  await expect(row(page, 'Claude')).toContainText('Needs login')
  await app.expectAccessible()

  await app.button('Log in to Claude').click()
  await app.button('Continue with A code').click()
  await expect(page.getByRole('link', { name: 'Open 127.0.0.1:1' })).toHaveAttribute(
    'href',
    'http://127.0.0.1:1/device',
  )
  await expect(page.getByRole('textbox', { name: 'Terminal input' })).toBeFocused()
  await app.expectAccessible()
  await page.keyboard.type('abc-123\n')
  await expect(row(page, 'Claude')).toContainText('Ready')
  expect(readFileSync(login, 'utf8')).toBe('abc-123\n')
})

test('a command and an MCP server added on the page reach a session, and the inspector hides their secrets', async ({
  app,
  page,
  weft,
}) => {
  const { command, args } = scriptedAgent()
  const field = (name: string) => page.getByRole('dialog').getByRole('textbox', { name, exact: true })
  weft.writeSettings('{\n  // Keep me.\n}')
  await openAgentsPage(app)

  await app.button('Add agent').click()
  await field('Name').fill('My agent')
  await field('Command').fill(command)
  await field('Arguments').fill(args.join('\n'))
  await field('Environment').fill('no equals sign')
  await app.button('Save').click()
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('NAME=value')
  await app.expectAccessible()
  await field('Environment').fill('MY_API_KEY=sk-agent-12345')
  await app.button('Save').click()
  await expect(row(page, 'My agent')).toContainText('Ready')

  await app.button('Add server').click()
  await field('Name').fill('notes')
  await field('Command').fill('notes-server')
  await field('Environment').fill('DATABASE=postgres-password')
  await page.getByRole('switch', { name: 'For all agents' }).click()
  await page.getByRole('checkbox', { name: 'My agent' }).check()
  await app.button('Save').click()
  await expect(row(page, 'MCP servers')).toContainText('notes-server')
  expect(readFileSync(join(weft.data, 'settings.json'), 'utf8')).toContain('// Keep me.')

  await app.newSession('My agent', weft.project)
  await app.send(script({ stderr: 'using sk-agent-12345\n' }, { stdout: 'not JSON\n' }, { say: 'All done' }))
  await expect(app.button('Stop')).toBeHidden()
  await app.button('Session actions').click()
  await page.getByRole('menuitem', { name: 'Inspect the connection' }).click()
  const traffic = row(page, 'Traffic')
  await expect(traffic).toContainText('using [hidden]')
  await expect(traffic).toContainText('not JSON')
  await traffic.getByRole('button', { name: 'session/new' }).last().click()
  await expect(traffic).toContainText(/"name": "DATABASE",\s+"value": "\[hidden]"/)
  await app.expectAccessible()
})

test('the draft outlives a needed login, and an exit in mid-turn keeps the answer and the context', async ({
  app,
  page,
  weft,
}) => {
  const loginFile = join(weft.home, 'login')
  weft.writeSettings({
    agents: { mine: scriptedAgent({ store: join(weft.home, 'store'), loginFile, staleLogin: true }) },
  })
  const prompt = `Go\n${script({ say: 'Half an {n}swer' }, { stderr: 'out of {memory}\n' }, { exit: 7 })}`
  await app.open()
  await app.newSession('mine', weft.project)
  await app.send(prompt)
  await expect(page.getByText('mine needs a login').first()).toBeVisible()
  await expect(app.composer).toHaveValue(prompt)

  writeFileSync(loginFile, '')
  await app.composer.press('Enter')
  await expect(app.transcript).toContainText('Half an 1swer')
  await expect(app.transcript).toContainText(/Exit status 7\s+out of {memory}/)
  await app.send(script({ report: 'context' }))
  await expect(app.transcript).toContainText('["Go')
  await expect(app.transcript).not.toContainText('lost its context')

  await page.getByRole('tab', { name: 'Go' }).click({ button: 'middle' })
  await expect.poll(() => descendantsOf(app.server!.child.pid!)).toEqual([])
})

test('an agent that floods, ignores Stop and overruns the line limit disturbs no other', async ({
  app,
  page,
  weft,
}) => {
  weft.writeSettings({ agents: { loud: scriptedAgent(), calm: scriptedAgent() } })
  await app.open()
  await app.newSession('loud', weft.project)
  const flood = { stdout: 'noise\n'.repeat(200), times: 1e9 }
  await app.send(`Loud\n${script({ say: 'Flooding {n}' }, { onCancel: 'ignore' }, flood)}`)
  await expect(app.transcript).toContainText('Flooding 1')

  await app.newSession('calm', weft.project)
  await app.send(`Calm\n${script({ say: 'Still here {n}' })}`)
  await expect(app.transcript).toContainText('Still here 1')

  await page.getByRole('tab', { name: 'Loud' }).click()
  await app.button('Stop').click()
  await expect(app.transcript).toContainText('may still be running')
  await app.send(script({ stdout: 'x'.repeat(2048), times: 20_000 }))
  await expect(app.transcript).toContainText('larger than the limit of 32 MiB')

  await page.getByRole('tab', { name: 'Calm' }).click()
  await expect(app.transcript).toContainText('Still here 1')
  await app.send(script({ report: 'context' }))
  await expect(app.transcript).toContainText('["Calm')
})

test("with only the vendor's own command line, Start installs its adapter and gets an answer", async ({
  app,
  page,
  weft,
}) => {
  using _registry = await serveAgentPackage(weft, 'claude')
  writeFileSync(join(weft.home, 'claude'), '#!/bin/sh\n', { mode: 0o755 })
  weft.env.PATH += `:${weft.home}`

  await app.open()
  await app.button('New session').first().click()
  const dialog = page.getByRole('dialog', { name: 'New session' })
  await expect(dialog.getByRole('radio', { name: 'Claude' })).toBeChecked()
  await expect(dialog).toContainText('Start first installs')
  await dialog.getByRole('textbox', { name: 'Prompt' }).fill('Hello')
  await app.button('Start').click()
  await expect(app.transcript).toContainText('You said: Hello')
})
